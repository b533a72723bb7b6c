// Links to a panel, such as 06_ucb.html#ucb_steps?alpha=1&T=500. A lesson's second ucb_steps is
// #ucb_steps-2. The values are sent to the panel as text, which kit/calls.py reads as data.

import { tell } from "./notices.js";

/** `cellOf` gives the Cell with an id. */
export function linkPanels(published, cellOf) {
  const places = []; // of the panels that the lesson opens, as it was published
  for (const { id, outputs = [] } of published) {
    for (const name of new Set(outputs.map(({ data }) => data?.still?.picture.call?.name))) {
      const number = places.filter((place) => place.name === name).length + 1;
      if (name) places.push({ id, name, anchor: number > 1 ? `${name}-${number}` : name });
    }
  }
  const around = (view) => cellOf(view.closest(".cell")?.id);
  const address = (fragment) => new URL(`#${fragment}`, location.origin + location.pathname).href;

  // view.js calls these two. A panel that a link cannot open again gets none, and shows its call.
  globalThis.banditTeach.link = (view, { name, query, own = [] }) => {
    const cell = around(view);
    const isPublished = cell?.published && (cell.code ?? cell.published.source) === cell.published.source;
    if (!name) return isPublished && address(cell.id);
    const same = places.filter((place) => place.name === name);
    const place = same.find(({ id }) => id === cell?.id) ?? same[0];
    if (!place || (own.length && !isPublished)) return;
    return address(place.anchor + (query && `?${query}`));
  };
  globalThis.banditTeach.linkedValues = (view, { name }) => {
    const cell = around(view);
    if (cell?.link?.name === name && !view.closest(".still-of")) return cell.takeLink();
  };

  function follow() {
    const [, anchor, query] = location.hash.match(/^#([^?]*)\??(.*)/) ?? [];
    const name = anchor?.replace(/-\d+$/, ""); // a later edition may open the panel only once
    const place = places.find((p) => p.anchor === anchor) ?? places.find((p) => p.name === name);
    if (!place) return query && tell(`This lesson has no panel called “${anchor.slice(0, 60)}”. The gallery lists them all.`);
    const cell = cellOf(place.id);
    cell.box.scrollIntoView();
    if (query) cell.openAt({ name: place.name, query });
  }
  addEventListener("hashchange", follow);
  follow();
}
