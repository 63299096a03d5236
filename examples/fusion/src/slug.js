export function slug(title) {
  const plain = title.toLowerCase();
  return plain.replace(/[^a-z0-9]+/g, '-');
}
