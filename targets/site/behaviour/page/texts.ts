/** Runs in the page. The text that each element shows itself; those at the places marked in `hide` are made invisible. */
export function readTexts(_instruments: unknown, hide: boolean[] = []): string[] {
  return [...document.querySelectorAll<HTMLElement>('body, body :not(script, style)')].map((element, place) => {
    if (hide[place]) element.style.setProperty('-webkit-text-fill-color', 'transparent', 'important');
    const own = [...element.childNodes].map((node) => (node instanceof Text ? node.data : '')).join('');
    return 'value' in element ? `${own} ${element.value}` : own;
  });
}
