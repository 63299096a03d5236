/** The most frequent words of a text, as [word, count]. Words of equal count come in alphabetical order. */
export function topWords(text, limit) {
  const words = text.toLowerCase().match(/[a-z]+/g) ?? [];
  const counts = [...new Set(words)].map((word) => [word, words.filter((other) => other === word).length]);
  return counts.sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)).slice(0, limit);
}
