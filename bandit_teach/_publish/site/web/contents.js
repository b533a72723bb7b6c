// The front page: a game that needs no Python, and the exercises that are done.

import { absorbSaved, entries, watch } from "./work.js";

const PULLS = 20;
const CHANCES = [0.25, 0.45, 0.7];
const $ = (selector) => document.querySelector(selector);
const machines = [...document.querySelectorAll(".machine")];
let chances, results;

function deal() {
  chances = CHANCES.map((chance) => [Math.random(), chance])
    .sort(([a], [b]) => a - b)
    .map(([, chance]) => chance);
  results = machines.map(() => []);
  show();
}

function show(news = "") {
  const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
  const left = PULLS - results.flat().length;
  const won = sum(results.flat());
  const best = chances.indexOf(Math.max(...chances));
  machines.forEach((machine, k) => {
    machine.disabled = !left;
    machine.classList.toggle("best", !left && k === best);
    machine.querySelector(".coins").textContent = results[k]
      .map((win) => (win ? "●" : "○"))
      .join("");
    machine.querySelector(".record").textContent = results[k].length
      ? `won ${sum(results[k])} of ${results[k].length}`
      : "not tried";
    machine.querySelector(".chance").textContent = left
      ? "Pull"
      : `Pays ${Math.round(100 * chances[k])}%`;
  });
  const regret = sum(results.map((pulls, k) => pulls.length * (chances[best] - chances[k])));
  const verdict = regret
    ? `Your other pulls lowered your expected winnings by ${regret.toFixed(2)} coins. That loss is called regret. How small can a good strategy keep it?`
    : "You were lucky: you did not try the others, so you could not know.";
  $("#score").textContent = left
    ? `${news}You have won ${won}, with ${left} ${left === 1 ? "pull" : "pulls"} left.`
    : `You won ${won}. Machine ${"ABC"[best]} was the best, and you gave it ${results[best].length} of your ${PULLS} pulls. ${verdict}`;
  $("#replay").hidden = left > 0;
}

machines.forEach((machine, k) => {
  machine.onclick = () => {
    const win = Number(Math.random() < chances[k]);
    results[k].push(win);
    show(win ? "A win! " : "Nothing. ");
    if (machine.disabled) $("#replay").focus({ preventScroll: true });
  };
});
$("#replay").onclick = () => (deal(), machines[0].focus());
deal();

const lessons = [...document.querySelectorAll(".lesson")];

function showDone() {
  for (const lesson of lessons) {
    const work = entries(lesson.dataset.name);
    for (const link of lesson.querySelectorAll(".exercises a")) {
      const done = Boolean(work.get(link.hash.slice(1))?.done);
      link.classList.toggle("done", done);
      link.textContent = done ? "✓" : link.dataset.number;
      link.ariaLabel = link.title = `Exercise ${link.dataset.number}${done ? ", done" : ""}`;
    }
  }
}

showDone();
watch(showDone);
absorbSaved(Object.fromEntries(lessons.map(({ dataset }) => [dataset.name, []]))).then(showDone);
