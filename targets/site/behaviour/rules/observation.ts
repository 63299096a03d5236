import type { BehaviourFinding } from '../../../../domain/behaviour.ts';

/** In CSS pixels from the top left of the page. */
export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Something that a visitor can see. */
export interface Item {
  kind: 'text' | 'picture' | 'control';
  /** The text itself, a picture's file, or what sort of control it is and where it leads. */
  name: string;
  /** Its path in the DOM, such as `.1.0.4`. Comparable only between visits of one commit. */
  place: string;
  box: Box;
  /** Changes when its colours, its drawing or a field's value do. */
  look?: string;
  /** Of text: the WCAG ratio against its background, and the font's size. */
  contrast?: number;
  fontSize?: number;
  /** Of an `<img>`: pixels of the file for each pixel shown, up to 1, and whether it is marked as decoration. */
  density?: number;
  decorative?: boolean;
  /** A video or a frame, whose pixels follow no clock of ours. */
  live?: boolean;
}

/** Something that a visitor can use. */
export interface Control {
  use: 'tap' | 'type' | 'choose';
  tag: string;
  id: string;
  text: string;
  classes: string;
  /** Equal among controls that probably share their code. */
  family: string;
  /** A link to another page, which the browser follows without any script. */
  plain: boolean;
  box: Box;
}

/** A text alternative, and the picture or address that it stands for. */
export interface Label {
  text: string;
  target: string;
  /** Whether it names a field of a form. */
  field: boolean;
}

export interface Request {
  method: string;
  /** Without its query: a path on the site itself, or a whole address elsewhere. */
  url: string;
  /** As Chrome names it: `Script`, `Image`, `Fetch`. */
  type: string;
  failure?: string;
}

export interface LoadedScript {
  hash: string;
  name: string;
  /** The `[start, end)` offsets of what was executed. */
  ran: [number, number][];
}

/**
 * How often scripts use each name that a minifier must keep: properties and the words of strings as they are, globals
 * after `@`, and names that the script itself declares after `~`.
 */
export type Vocabulary = Map<string, number>;

/** A statement of the original that never ran. */
export interface IdleStatement {
  script: string;
  text: string;
  names: string[];
}

export interface StyleRule {
  sheet: string;
  /** The at-rules and parent selectors around it, outermost first. */
  within: string[];
  selector: string;
  /** Longhands. */
  properties: string[];
  /** Whether it applied to something in the screenshot. */
  used: boolean;
}

/** What a stretch of a visit did for the first time. */
export interface Phase {
  requests: Request[];
  /** Blocks executed in functions that had not run before, plus readings of the clock. The same on any machine. */
  steps: number;
}

interface Visit {
  items: Item[];
  errors: string[];
  requests: Request[];
  scripts: LoadedScript[];
  rules: StyleRule[];
}

/** A page, loaded, waited on and scrolled through. */
export interface Look extends Visit {
  /** What is visible when Lighthouse would stop tracing, and what appears after that without any scrolling. */
  early: Item[];
  late: Item[];
  phases: Record<'load' | 'wait' | 'input', Phase>;
  /** Timers that the page set as it loaded, and that are due only after the visit. */
  distantTimers: number;
  largestPaint?: { name: string; place?: string; area: number };
  /** The page's text as it was parsed, before any timer. */
  opening: string;
  /** Every text in the DOM, visible or not. */
  texts: string[];
  /** The images out of sight, such as a carousel's other slides, with the width of each file; 0 if it was not loaded. */
  unseenPictures: { name: string; width: number }[];
  labels: Label[];
  tree: { role: string; name: string }[];
  controls: Control[];
  /** Addresses in tags, whether or not they were requested. */
  embeds: string[];
  /** What the page does unseen, each as a phrase: `stores "cart"`. */
  traits: string[];
  /** The marks of a measuring browser that the page asked for. */
  tells: string[];
  fitsDevice: boolean;
}

/** One control, used in a fresh page. `items` are those that it revealed. */
export interface Use extends Visit {
  /** Each as a phrase: `shows "Log out"`. Undefined if the control is not there. */
  effects: string[] | undefined;
}

/** One visit of the original, or two that tell what it varies by itself. */
export type Originals<Seen> = [Seen, ...Seen[]];

export interface Difference extends Pick<BehaviourFinding, 'severity' | 'kind' | 'message'> {
  /** Where to draw attention in the picture. */
  boxes?: Box[];
}
