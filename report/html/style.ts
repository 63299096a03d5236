/** The look of the report and the inbox. Each colour of text has a contrast of 4.5 or more on each of its grounds. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f7f6f3, #121413); --card: light-dark(#fff, #1b1e1d); --well: light-dark(#f3f2ee, #242827);
  --ink: light-dark(#1b1f1d, #e9ece9); --soft: light-dark(#5b625e, #a3aca7); --faint: light-dark(#8b928d, #79827d);
  --line: light-dark(#e3e1da, #303634);
  --good: light-dark(#0e6b4d, #5fd6a4); --good-ground: light-dark(#e2f4ea, #16332a);
  --ask: light-dark(#5740b5, #bcaeff); --ask-ground: light-dark(#efebfd, #282441);
  --warn: light-dark(#835100, #f0be62); --warn-ground: light-dark(#fcf0d6, #382c14);
  --bad: light-dark(#ab2a25, #ff9d94); --bad-ground: light-dark(#fdeae7, #3d201f);
  --mono: ui-monospace, "SF Mono", "Cascadia Mono", Menlo, Consolas, "Liberation Mono", monospace;
}
.good, .kept { --tone: var(--good); --ground: var(--good-ground) }
.ask, .escalated { --tone: var(--ask); --ground: var(--ask-ground) }
.warn, .dropped { --tone: var(--warn); --ground: var(--warn-ground) }
.bad { --tone: var(--bad); --ground: var(--bad-ground) }
.plain, .discarded, .start { --tone: var(--soft); --ground: var(--well) }

* { box-sizing: border-box; margin: 0; min-width: 0 }
body {
  max-width: 66rem; margin: auto; padding: 0 clamp(1rem, 4vw, 2rem) 5rem; background: var(--page); color: var(--ink);
  font: 1rem/1.5 -apple-system, "Segoe UI", Inter, Roboto, "Helvetica Neue", Arial, system-ui, sans-serif;
  font-variant-numeric: tabular-nums; overflow-wrap: anywhere;
}
h1 { font-size: clamp(1.75rem, 5vw, 2.75rem); line-height: 1.12; letter-spacing: -.025em; text-wrap: balance }
h2 { font-size: 1.2rem; letter-spacing: -.01em }
h3 { font-size: 1.1rem; line-height: 1.3 }
h1, h2, h3, b, strong { font-weight: 650 }
a { color: inherit; text-decoration-color: var(--faint); text-underline-offset: .2em }
a:hover { text-decoration-color: currentColor }
:focus-visible, .tabs label:has(:focus-visible) { outline: 2px solid var(--ask); outline-offset: 2px }
code, pre, .code { font: .8125rem/1.6 var(--mono) }
pre { white-space: pre-wrap; tab-size: 2 }
ul { padding: 0; list-style: none }
img { display: block; max-width: 100%; height: auto; border: 1px solid var(--line); border-radius: .5rem }
small, .note, .facts, figcaption, dt { color: var(--soft); font-size: .875rem }
.label { color: var(--soft); font-size: .875rem; font-weight: 600 }
p.label { margin-bottom: .5rem }

.top { display: flex; flex-wrap: wrap; gap: .25rem 1.25rem; align-items: center; padding: 1.1rem 0; color: var(--soft); font-size: .875rem }
.brand { display: flex; gap: .45rem; align-items: center; margin-right: auto; color: var(--ink); font-size: 1.15rem; font-weight: 700 }
.brand svg { width: 1.4rem; fill: var(--good); fill-rule: evenodd }
.hero { display: grid; gap: 1rem; padding-top: clamp(.5rem, 3vw, 1.5rem) }
.lead { max-width: 46rem; color: var(--soft); font-size: 1.0625rem }
section { display: grid; gap: .875rem; margin-top: 2.5rem }
.stack { display: grid; gap: .875rem; align-content: start }
.card, .tiles li { padding: clamp(.875rem, 2.5vw, 1.25rem); border: 1px solid var(--line); border-radius: .75rem; background: var(--card) }
.card.kept, .card.escalated { border-color: var(--tone) }
.columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 19rem), 1fr)); gap: .875rem }
.facts { display: flex; flex-wrap: wrap; gap: .25rem 1rem; align-items: center }
.facts b { color: var(--ink) }
.facts a, .top a { display: inline-block; padding: .125rem 0 }
.badge { display: inline-block; padding: .125rem .6rem; border-radius: 1rem; background: var(--ground); color: var(--tone); font-size: .8125rem; font-weight: 600; white-space: nowrap }
.bullets { padding-left: 1.25rem; list-style: disc }
.notes { display: grid; grid-template-columns: auto 1fr; gap: .625rem .875rem; font-size: .9375rem }
.notes > li { display: grid; grid-column: span 2; grid-template-columns: subgrid; align-items: baseline }
.notes .badge { justify-self: start }
.notes p { white-space: pre-wrap }
.notes img { margin-top: .5rem; max-width: min(100%, 32rem) }
.output { padding: .625rem .75rem; border-radius: .5rem; background: var(--well) }
dl { display: grid; grid-template-columns: fit-content(35%) 1fr; gap: .4rem 1.5rem; align-items: baseline; font-size: .9375rem }
summary { cursor: pointer }
.fold > summary { padding: .125rem 0; color: var(--soft); font-size: .875rem; font-weight: 600 }
.fold > :not(summary) { margin-top: .75rem }

.tiles { display: flex; flex-wrap: wrap; gap: .75rem }
.tiles li { display: grid; flex: 1 1 9.5rem; gap: .125rem; align-content: start }
.tiles strong { font-size: clamp(1.5rem, 4vw, 2rem); line-height: 1.2; letter-spacing: -.02em }
.tiles em { color: var(--tone); font-size: 1rem; font-style: normal; letter-spacing: 0; white-space: nowrap }
.tiles .note { font-size: .8125rem }
.card .tiles li { padding: .75rem 1rem; border: 0; background: var(--well) }
.callout { display: flex; flex-wrap: wrap; gap: .5rem 1.5rem; align-items: center; justify-content: space-between; padding: .875rem 1.25rem; border-radius: .75rem; background: var(--ground, var(--line)) }
.callout b { color: var(--tone) }
.commands { display: flex; flex-wrap: wrap; gap: .5rem }
.commands code { padding: .25rem .6rem; border-radius: .4rem; background: var(--card); user-select: all }

.bar { display: flex; flex-wrap: wrap; gap: .5rem 1.5rem; align-items: center; justify-content: space-between }
.tabs { display: flex; flex-wrap: wrap; gap: .125rem; padding: .1875rem; border: 0; border-radius: .6rem; background: var(--well) }
.tabs legend, .unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); white-space: nowrap }
.tabs label { position: relative; padding: .25rem .7rem; border-radius: .45rem; color: var(--soft); font-size: .875rem; font-weight: 600 }
.tabs input { position: absolute; inset: 0; width: 100%; height: 100%; opacity: 0; cursor: pointer }
.tabs label:has(:checked) { background: var(--card); color: var(--ink); box-shadow: 0 0 0 1px var(--line) }
.chart { display: none; margin-top: 1rem }
${[1, 2, 3, 4].map((n) => `.charts:has(label:nth-of-type(${n}) :checked) .chart:nth-of-type(${n})`).join(', ')} { display: block }
.chart svg { display: block; width: calc(100% - 4.25rem); margin: 0 0 .5rem 3.5rem; overflow: visible; fill: var(--soft); font-size: .75rem }
.ticks { text-anchor: end; dominant-baseline: middle }
.ticks text { dominant-baseline: inherit }
.times { text-anchor: middle }
.rule { stroke: var(--line) }
.lane { stroke: var(--well); stroke-width: 20 }
.best { stroke: var(--good); stroke-width: 2; stroke-linecap: round }
.spread { stroke: var(--tone); stroke-width: 6; stroke-linecap: round; opacity: .25 }
.chart circle { fill: var(--tone); stroke: var(--card); stroke-width: 2 }
.chart .kept circle { r: 6.5px }
.chart .discarded circle { r: 4px; fill: var(--card); stroke: var(--faint) }
.chart .escalated circle { fill: var(--card); stroke: var(--tone); stroke-width: 4 }
.dense .discarded circle { r: 1.5px; fill: var(--faint); stroke: none }
.dense .dropped circle { r: 2px; stroke: none }
.dense .kept circle { r: 5px }
.dense .spread { stroke-width: 1 }
.key::before, th span::before { content: ""; display: inline-block; box-sizing: border-box; width: .7em; height: .7em; margin-right: .4em; border-radius: 50%; background: var(--tone) }
.key.discarded::before { border: 2px solid var(--faint); background: none }
.key.escalated::before { border: 3px solid var(--tone); background: none }

.rows { padding: 0 }
.rows > * + * { border-top: 1px solid var(--line) }
.rows > details:nth-child(n + 40):not([open]) { content-visibility: auto; contain-intrinsic-size: auto 4.5rem }
.rows > details > summary { display: grid; grid-template-columns: minmax(2.25rem, auto) 1fr auto auto; gap: .25rem .75rem; align-items: baseline; padding: .8rem clamp(.875rem, 2.5vw, 1.25rem); outline-offset: -2px }
.rows > details > summary::after { content: ""; width: .45rem; height: .45rem; border: solid var(--faint); border-width: 0 2px 2px 0; transform: translateY(-.15rem) rotate(45deg) }
.rows > [open] > summary::after { transform: rotate(225deg) }
.rows summary .note { display: block }
.rows > details > .stack { padding: .25rem clamp(.875rem, 2.5vw, 1.25rem) 1.25rem; scroll-margin-top: 6rem }
.rows > .stack { padding: 1rem clamp(.875rem, 2.5vw, 1.25rem) }
.number { color: var(--soft); font-size: .875rem }

.metrics { width: 100%; border-collapse: collapse; font-size: .875rem; overflow-wrap: break-word }
.metrics :is(th, td) { padding: .4rem .75rem .4rem 0; text-align: left }
.metrics :is(th, td):last-child { padding-right: 0; text-align: right }
.metrics th { font-weight: 600 }
.metrics thead th { color: var(--soft); font-size: .8125rem; font-weight: 400 }
.metrics tbody tr { border-top: 1px solid var(--line) }
.metrics td:nth-child(4) { width: 22% }
.metrics small { font-size: .8125rem }
th span { margin-left: .4em; white-space: nowrap }
.before { --tone: var(--faint) }
.after { --tone: var(--ask) }
.strip { display: block; width: 100%; height: 24px }
.strip path { stroke: var(--tone); stroke-width: 6; stroke-linecap: round; vector-effect: non-scaling-stroke; opacity: .8 }

.code { overflow: hidden; border: 1px solid var(--line); border-radius: .5rem }
.files { overflow: hidden; border: 1px solid var(--line); border-radius: .5rem }
.files .code { margin-top: -1px; border-width: 1px 0 0; border-radius: 0 }
.code figcaption { padding: .375rem .75rem; background: var(--well); color: var(--ink); font-size: inherit }
.code figcaption span, .code i, .code b { color: var(--soft); font-style: normal; font-weight: 400 }
.code pre > * { display: block; padding: 0 .75rem; color: inherit; text-decoration: none }
.code pre > i { color: var(--soft) }
.code ins { background: var(--good-ground) }
.code del { background: var(--bad-ground) }
.code mark { background: var(--warn-ground) }
.numbered pre > * { padding-left: 3.75rem; text-indent: -3.25rem }
.numbered b { display: inline-block; width: 3.25rem; padding-right: .75rem; text-align: right; text-indent: 0; user-select: none }

.shots { display: flex; flex-wrap: wrap; gap: 1.25rem }
.shots > div { display: grid; grid-template-columns: 1fr 1fr; gap: .5rem; align-content: start }
.shots .wide { flex: 2.6 1 26rem }
.shots .tall { flex: 1 1 10rem; max-width: 26rem }
.shots figcaption { margin-top: .25rem; font-size: .8125rem }
.shots b { display: block; color: var(--ink) }

form, .controls { display: flex; flex-wrap: wrap; gap: .5rem; align-items: center }
.controls { column-gap: 1.5rem }
.controls form:has([type=text]) { flex: 1 1 18rem }
.waiting { display: grid; gap: 1.25rem; margin-top: 1.5rem }
.card .lead { font-size: 1rem }
.card > .controls { padding-top: 1rem; border-top: 1px solid var(--line) }
button, [type=text] { min-height: 2.5rem; padding: 0 .9rem; border: 1px solid var(--faint); border-radius: .5rem; background: var(--card); color: var(--ink); font: inherit; font-size: .9375rem }
button { font-weight: 600; cursor: pointer }
button:hover { background: var(--well) }
button.primary { border-color: var(--good); background: var(--good); color: var(--card) }
button.primary:hover { filter: brightness(1.12) }
button.bad { color: var(--tone) }
[type=text] { flex: 1 1 8rem }
::placeholder { color: var(--soft) }
.toasts { position: fixed; inset: auto 1rem 1rem; z-index: 1; display: grid; gap: .5rem; justify-content: center; pointer-events: none }
.toasts p { box-shadow: 0 0 0 1px var(--tone), 0 .5rem 2rem #0003; pointer-events: auto }
[hidden] { display: none }

@media (max-width: 44rem) {
  .rows > details > summary { grid-template-columns: minmax(1.5rem, auto) 1fr auto }
  .rows summary .badge { grid-area: 2 / 2; justify-self: start }
  .notes { display: flex; flex-direction: column; gap: .875rem }
  .notes > li { display: grid; grid-template-columns: 1fr; gap: .25rem }
  dl { grid-template-columns: 1fr; gap: 0 }
  dd + dt { margin-top: .6rem }
  .metrics thead { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }
  .metrics tbody tr { display: grid; grid-template: "name status" "level strip" "change strip" / 1fr 38%; align-items: center; padding: .5rem 0 }
  .metrics tbody tr:first-child { border-top: 0 }
  .metrics tbody :is(th, td) { padding: 0 }
  .metrics .none { display: none }
  .controls form { flex: 1 1 100% }
  .controls button:not([type=text] + *) { flex: 1 1 auto }
  .metrics td:nth-child(4) { grid-area: strip; width: auto }
  .metrics td:nth-child(5) { grid-area: status }
}
@media print { body { background: none } .card, .tiles li { break-inside: avoid } }
`;
