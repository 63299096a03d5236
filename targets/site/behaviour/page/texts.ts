/** Runs in the page. The text that each element shows itself; those at the places marked in `hide` are made invisible. */
export function readTexts(_instruments: unknown, hide: boolean[] = []): string[] {
  const elementsIn = (root: ParentNode): HTMLElement[] =>
    [...root.querySelectorAll<HTMLElement>(':not(script, style)')].flatMap((element) =>
      element.shadowRoot ? [element, ...elementsIn(element.shadowRoot)] : element,
    );
  return elementsIn(document).map((element, place) => {
    if (hide[place])
      for (const paint of ['-webkit-text-fill-color', 'fill'])
        element.style.setProperty(paint, 'transparent', 'important');
    const nodes = [...element.childNodes, ...(element.shadowRoot?.childNodes ?? [])];
    // Not `instanceof Text`: a page may have a global of that name.
    const own = nodes.map((node) => (node.nodeName === '#text' ? node.nodeValue : '')).join('');
    const typed = element.matches('input, textarea') ? (element as HTMLInputElement).value : '';
    return `${own} ${typed} ${element.getAttribute('placeholder') ?? ''}`;
  });
}
