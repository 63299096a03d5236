import type { Box, Control, Item } from '../rules/observation.ts';
import type { Probes } from './probes.ts';

export type Inventory = ReturnType<typeof createInventory>;

/** Lists what a visitor can see and use. */
export function createInventory(probes: Probes) {
  const MOST_ITEMS = 5000;
  const NATIVE = 'a[href], button, input, select, textarea, summary';
  const SCRIPTED = '[onclick], [role=button], [role=tab], [role=menuitem], [role=switch], [role=checkbox]';
  type Clip = { left: number; top: number; right: number; bottom: number };
  type Colour = [number, number, number, number];
  /** What an element inherits. `anchor` is the clip of the box that an absolute child is placed in. */
  type Inherited = { clip: Clip; anchor: Clip; opacity: number; backdrop: Colour; pointer: boolean };

  const newPad = () =>
    new OffscreenCanvas(32, 32).getContext('2d', { willReadFrequently: true }) as OffscreenCanvasRenderingContext2D;
  const colours = new Map<string, Colour>();
  function parse(colour: string): Colour {
    if (!colours.has(colour)) {
      const pad = newPad();
      pad.fillStyle = colour;
      pad.fillRect(0, 0, 1, 1);
      colours.set(colour, [...pad.getImageData(0, 0, 1, 1).data] as Colour);
    }
    return colours.get(colour) as Colour;
  }
  const blend = (top: Colour, under: Colour, opacity = 1) =>
    under.map((value, index) => value + ((top[index] as number) - value) * (top[3] / 255) * opacity) as Colour;
  function contrast(...pair: [Colour, Colour]) {
    const linear = (value: number) => (value <= 10 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4);
    const light = pair.map(([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05);
    return Math.round((100 * Math.max(...light)) / Math.min(...light)) / 100;
  }

  /** A digest of what a canvas shows; undefined if it is blank. */
  function drawing(canvas: HTMLCanvasElement): string | undefined {
    try {
      // A new one each time: a canvas with another origin's image taints what it is drawn on.
      const thumbnail = newPad();
      thumbnail.imageSmoothingQuality = 'medium';
      thumbnail.drawImage(canvas, 0, 0, 32, 32);
      const { data } = thumbnail.getImageData(0, 0, 32, 32);
      return data.some(Boolean) ? String(data.reduce((hash, byte) => (hash * 31 + byte) | 0, 0)) : undefined;
    } catch {
      return 'unreadable';
    }
  }

  const tidy = (text: string) => text.replaceAll(location.origin, '').replace(/\s+/g, ' ').trim();
  const fileOf = (url: string) => (/^(data|blob):/.test(url) ? 'an inline image' : tidy(url).replace(/\?.*/, ''));
  const boxOf = ({ left, top, width, height }: DOMRect): Box => ({
    x: Math.round(left + scrollX),
    y: Math.round(top + scrollY),
    width: Math.round(width),
    height: Math.round(height),
  });
  const shows = (rect: DOMRect, clip: Clip) =>
    Math.min(rect.right, clip.right) - Math.max(rect.left, clip.left) > 1 &&
    Math.min(rect.bottom, clip.bottom) - Math.max(rect.top, clip.top) > 1;

  function pictureOf(element: Element, style: CSSStyleDeclaration, rect: DOMRect): Partial<Item> | undefined {
    if (element instanceof HTMLImageElement) {
      if (!element.complete || element.naturalWidth === 0) return undefined;
      const decorative =
        element.getAttribute('alt') === '' || element.matches('[role=none], [role=presentation], [aria-hidden=true]');
      return { name: fileOf(element.currentSrc), density: Math.min(1, element.naturalWidth / rect.width), decorative };
    }
    if (element instanceof HTMLCanvasElement) {
      const look = drawing(element);
      return look ? { name: element.id ? `canvas#${element.id}` : 'a canvas', look } : undefined;
    }
    if (element instanceof SVGSVGElement)
      return { name: 'an inline SVG', look: String(element.querySelectorAll('*').length) };
    if (element.matches('iframe, video, embed, object, marquee'))
      return { name: `a <${element.localName}>`, live: true };
    const url = /url\("(.*?)"\)/.exec(style.backgroundImage)?.[1];
    return url && !element.matches(NATIVE) ? { name: fileOf(url) } : undefined;
  }

  const leadsAway = (element: Element): element is HTMLAnchorElement =>
    element instanceof HTMLAnchorElement && !/^(#|javascript:|$)/.test(element.getAttribute('href') ?? '');

  function sortOf(element: Element): string {
    if (leadsAway(element)) return `the link to ${tidy(element.href)}`;
    const FIELD = 'select, textarea, input:not([type=submit], [type=button], [type=reset], [type=image])';
    const state = ['disabled', 'checked'].find((name) => element.matches(`:${name}`));
    const start = state ? `a ${state}` : 'a';
    if (element.matches('[type=checkbox], [type=radio]')) return `${start} box`;
    return `${start} ${element.matches(FIELD) ? 'field' : 'button'}`;
  }

  function useOf(element: Element): Control['use'] {
    if (element.matches('textarea, input:not([type]), [type=text], [type=search], [type=email], [type=number]'))
      return 'type';
    return element instanceof HTMLSelectElement ? 'choose' : 'tap';
  }

  function controlOf(element: Element, box: Box): Control {
    const hooks = [...element.attributes].filter(({ name }) => /^(data-|on|type$|role$)/.test(name));
    const plain = leadsAway(element) && hooks.length === 0 && !probes.listening.has(element);
    const behaviour = hooks.map(({ name, value }) => (/^[a-z-]+$/.test(value) ? `${name}=${value}` : name));
    const marks = hooks.length > 0 ? behaviour : [element.id.replace(/\d+/g, ''), element.classList[0]];
    return {
      use: useOf(element),
      tag: element.localName,
      id: element.id,
      text: tidy(element.textContent || element.getAttribute('placeholder') || '').slice(0, 200),
      classes: [...element.classList].join(' '),
      family: plain ? 'link' : [element.localName, ...marks].join(' '),
      plain,
      box,
    };
  }

  let elements: Element[] = [];

  function take() {
    const items: Item[] = [];
    const controls: Control[] = [];
    const places = new Map<Element, string>();
    const range = document.createRange();
    elements = [];

    function visit(element: Element, place: string, outer: Inherited) {
      const style = getComputedStyle(element);
      const opacity = outer.opacity * Number(style.opacity);
      places.set(element, place);
      if (style.display === 'none' || opacity < 0.05 || items.length >= MOST_ITEMS) return;
      const boxed = style.display !== 'contents';
      if (boxed && !element.checkVisibility()) return;
      const rect = element.getBoundingClientRect();
      const inFlow = style.position === 'absolute' ? outer.anchor : outer.clip;
      const own = style.position === 'fixed' ? screen : inFlow;
      const visible = style.visibility === 'visible';
      const pointer = style.cursor === 'pointer';

      if (visible && shows(rect, own)) {
        const box = boxOf(rect);
        const picture = pictureOf(element, style, rect);
        if (picture) items.push({ kind: 'picture', name: '', place, box, ...picture });
        const native = element.matches(NATIVE);
        const isField = element.matches('input, select, textarea');
        const look = isField ? (element as HTMLInputElement).value.slice(0, 200) : undefined;
        if (native) items.push({ kind: 'control', name: sortOf(element), place, box, look });
        const invites = (pointer && !outer.pointer) || probes.listening.has(element);
        const usable = native || element.matches(SCRIPTED) || (rect.height < innerHeight / 2 && invites);
        if (usable && !element.matches(':disabled, [type=file], [type=password]')) {
          controls.push(controlOf(element, box));
          elements.push(element);
        }
      }

      // What can be scrolled to is not out of sight, so only hidden overflow clips.
      const isPage = element === document.body || element === document.documentElement;
      const axis = (overflow: string, from: 'left' | 'top', to: 'right' | 'bottom') => {
        if (overflow === 'visible' || isPage || !boxed || style.display === 'inline')
          return { [from]: own[from], [to]: own[to] };
        const scrolls = /auto|scroll/.test(overflow) && shows(rect, own);
        return scrolls
          ? { [from]: -Infinity, [to]: Infinity }
          : { [from]: Math.max(own[from], rect[from]), [to]: Math.min(own[to], rect[to]) };
      };
      const clip = { ...axis(style.overflowX, 'left', 'right'), ...axis(style.overflowY, 'top', 'bottom') } as Clip;
      const backdrop = blend(parse(style.backgroundColor), outer.backdrop);
      const inner = { clip, anchor: style.position === 'static' ? outer.anchor : clip, opacity, backdrop, pointer };

      const slotted = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
      const folded = element.matches('details:not([open])') || style.contentVisibility === 'hidden';
      const children = slotted.length > 0 ? slotted : [...(element.shadowRoot ?? element).childNodes];
      for (const [index, child] of children.entries()) {
        if (child instanceof Element) visit(child, `${place}.${index}`, inner);
        const name = child.nodeName === '#text' && visible && !folded ? tidy(child.nodeValue ?? '') : '';
        if (!name) continue;
        range.selectNodeContents(child);
        const bounds = range.getBoundingClientRect();
        if (!shows(bounds, clip)) continue;
        items.push({
          kind: 'text',
          name,
          place: `${place}.${index}`,
          box: boxOf(bounds),
          look: `${style.color} ${backdrop} ${style.textDecorationLine}`,
          contrast: contrast(blend(parse(style.color), backdrop, opacity), backdrop),
          fontSize: Number.parseFloat(style.fontSize),
        });
      }
    }

    const root = document.documentElement;
    const screen = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
    const page = { left: -scrollX, top: -scrollY, right: root.scrollWidth - scrollX, bottom: Infinity };
    visit(root, '', { clip: page, anchor: page, opacity: 1, backdrop: [255, 255, 255, 255], pointer: false });

    const { paint } = probes;
    const largestPaint = paint && {
      name: paint.url ? fileOf(paint.url) : tidy(paint.text).slice(0, 200),
      place: paint.element ? places.get(paint.element) : undefined,
      area: paint.area,
    };
    const cut = items.length >= MOST_ITEMS ? [`${MOST_ITEMS} visible things`] : [];
    return { items, cut, controls, largestPaint, scrolled: scrollY, screenHeight: innerHeight };
  }

  return {
    take,

    /** Brings a control of the last inventory into view, and says where on the screen it is. */
    reach(index: number) {
      const element = elements[index] as Element;
      element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
      const middle = () => {
        const { left, top, width, height } = element.getClientRects()[0] ?? element.getBoundingClientRect();
        return { x: left + width / 2, y: top + height / 2 };
      };
      const isFree = () => {
        const { x, y } = middle();
        const hit = (element.getRootNode() as Document).elementFromPoint(x, y);
        return element.contains(hit) || hit?.closest('label')?.control === element;
      };
      if (!isFree()) element.scrollIntoView({ block: 'center', behavior: 'instant' });
      return { ...middle(), isFree: isFree(), scrolled: scrollY };
    },

    chooseNext(index: number) {
      const select = elements[index] as HTMLSelectElement;
      select.selectedIndex = (select.selectedIndex + 1) % select.length;
      for (const type of ['input', 'change']) select.dispatchEvent(new Event(type, { bubbles: true }));
    },
  };
}
