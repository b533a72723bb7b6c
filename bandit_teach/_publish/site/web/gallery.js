// The gallery's box, which hides the panels that lack one of its words.

const box = document.querySelector("#words");
const cards = [...document.querySelectorAll("article")];

box.oninput = () => {
  const words = box.value.toLowerCase().split(/\s+/);
  for (const card of cards) {
    const text = `${card.textContent} ${card.dataset.words}`.toLowerCase();
    card.hidden = !words.every((word) => text.includes(word));
  }
  for (const lesson of document.querySelectorAll("section"))
    lesson.hidden = !lesson.querySelector("article:not([hidden])");
  const count = cards.filter((card) => !card.hidden).length;
  document.querySelector("#found").textContent = `${count} of ${cards.length} panels`;
};
addEventListener("pageshow", box.oninput); // Back brings the words back
