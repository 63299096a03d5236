import type { Label, StyleRule } from '../rules/observation.ts';

/** What the document holds, in sight or not. */
export function readMarkup() {
  const tidy = (text: string | null) => (text ?? '').replaceAll(location.origin, '').replace(/\s+/g, ' ').trim();
  const texts: string[] = [];
  const labels: Label[] = [];
  const handlers = new Set<string>();

  function visit(node: Node) {
    const text = node.nodeName === '#text' && tidy(node.nodeValue ?? '');
    if (text) texts.push(text);
    if (node instanceof Element) {
      const target = tidy(node.getAttribute('src') ?? node.getAttribute('href'))
        .replace(/^#$/, '')
        .slice(0, 200);
      const field = node.matches('label, input, textarea, select');
      for (const { name, value } of node.attributes) {
        if (/^(alt|aria-label|title)$/.test(name) && value) labels.push({ text: tidy(value), target, field });
        if (name.startsWith('on')) handlers.add(value);
      }
      const caption = node.matches('label, title, .sr-only, .visually-hidden')
        ? node.textContent
        : node.matches('meta[name=description]') && node.getAttribute('content');
      if (caption && tidy(caption)) labels.push({ text: tidy(caption), target: '', field });
      if (node.matches('script, style, noscript, title')) return;
      if (node.shadowRoot) visit(node.shadowRoot);
    }
    (node instanceof HTMLTemplateElement ? node.content : node).childNodes.forEach(visit);
  }
  visit(document.documentElement);

  const all = <Found extends Element>(selector: string) => [...document.querySelectorAll<Found>(selector)];
  const metas = all<HTMLMetaElement>('meta[name], meta[property]').filter(({ content }) => content);
  return {
    texts,
    labels,
    handlers: [...handlers],
    embeds: all<HTMLImageElement>('img[src], iframe[src]')
      .map(({ src }) => src)
      .filter((src) => src.startsWith('http')),
    unseenPictures: all<HTMLImageElement>('img')
      .filter((image) => !image.checkVisibility({ opacityProperty: true, visibilityProperty: true }))
      .map((image) => ({ name: tidy(image.src).slice(0, 200), width: image.naturalWidth })),
    declares: [
      ...[...document.cookie.matchAll(/(?:^|; )([^=]+)=/g)].map(([, name]) => `sets the cookie ${name}`),
      ...(document.title ? ['has a title'] : []),
      ...metas.map(
        ({ name, content, attributes }) =>
          `declares ${name || attributes.getNamedItem('property')?.value}${name === 'robots' ? ` ${content}` : ''}`,
      ),
      ...all<HTMLLinkElement>('link[rel=canonical], link[rel=manifest], link[rel=alternate]').map(
        ({ rel }) => `links to its ${rel}`,
      ),
      ...all('script[type="application/ld+json"]').map(() => 'has structured data'),
    ],
    fitsDevice: metas.some(
      ({ name, content }) => name.toLowerCase() === 'viewport' && /device-width|initial-scale/.test(content),
    ),
  };
}

/** Every style rule that the page can read, as the browser parsed it. */
export function readRules(): StyleRule[] {
  const found: StyleRule[] = [];
  const isShown = (selector: string) => {
    try {
      const elements = [...document.querySelectorAll(selector.replace(/::(before|after)$/, ''))];
      return elements.some((element) => element.checkVisibility());
    } catch {
      return false;
    }
  };
  /** Splits at the commas outside brackets and strings. */
  function split(list: string): string[] {
    const selectors = [''];
    let depth = 0;
    for (const [token] of list.matchAll(/"(?:\\.|[^"\\])*"|\\.|[^"\\(),]+|./g)) {
      depth += Number(token === '(') - Number(token === ')');
      selectors.push(token === ',' && depth === 0 ? '' : selectors.pop() + token);
    }
    return selectors.map((selector) => selector.trim());
  }

  function visit(rules: CSSRuleList, sheet: string, within: string[], applies: boolean) {
    for (const rule of rules) {
      if (rule instanceof CSSImportRule) {
        if (rule.styleSheet) visitSheet(rule.styleSheet, within, applies);
      } else if (rule instanceof CSSStyleRule) {
        // A minifier adds and drops vendor prefixes as its targets say.
        const properties = [...rule.style].filter((property) => !/^-[a-z]/.test(property));
        for (const selector of split(rule.selectorText)) {
          found.push({ sheet, within, selector, properties, used: applies && isShown(selector) });
        }
        visit(rule.cssRules, sheet, [...within, rule.selectorText], false);
      } else if (rule instanceof CSSKeyframesRule) {
        found.push({ sheet, within, selector: `@keyframes ${rule.name}`, properties: ['frames'], used: false });
      } else if (rule instanceof CSSFontFaceRule) {
        const selector = `@font-face ${rule.style.getPropertyValue('font-family').replaceAll('"', '')}`;
        found.push({ sheet, within, selector, properties: ['src'], used: false });
      } else if (rule instanceof CSSGroupingRule) {
        const holds = !(rule instanceof CSSMediaRule) || matchMedia(rule.conditionText).matches;
        const condition = rule.cssText.slice(0, rule.cssText.indexOf('{')).trim();
        visit(rule.cssRules, sheet, [...within, condition], applies && holds);
      }
    }
  }

  function visitSheet(sheet: CSSStyleSheet, within: string[], applies: boolean) {
    if (sheet.disabled || (sheet.href && !sheet.href.startsWith(`${location.origin}/`))) return;
    const media = sheet.media.mediaText;
    const name = sheet.href ? new URL(sheet.href).pathname : 'an inline style';
    visit(sheet.cssRules, name, media ? [...within, `@media ${media}`] : within, applies && matchMedia(media).matches);
  }
  for (const sheet of [...document.styleSheets, ...document.adoptedStyleSheets]) visitSheet(sheet, [], true);
  return found.filter(({ properties }) => properties.length > 0);
}

/** Loads and paints what waits to be scrolled to, and stills what no clock of ours moves. */
export function revealAll() {
  for (const element of document.querySelectorAll<HTMLElement>('body *')) {
    if (element.getAttribute('loading') === 'lazy' && element.checkVisibility())
      element.setAttribute('loading', 'eager');
    if (element instanceof HTMLImageElement) element.decoding = 'sync';
    if (getComputedStyle(element).contentVisibility === 'auto')
      element.style.setProperty('content-visibility', 'visible', 'important');
    if (element instanceof SVGSVGElement) {
      element.pauseAnimations();
      element.setCurrentTime(0);
    }
  }
}
