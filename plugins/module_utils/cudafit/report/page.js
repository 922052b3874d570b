const search = document.getElementById("search");
const buttons = [...document.querySelectorAll("button[data-status]")];
const hosts = [...document.querySelectorAll(".host")].map((node) => ({ node, text: node.textContent.toLowerCase() }));
let chosen = "";

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  let shown = 0;
  for (const { node, text } of hosts) {
    const kinds = node.dataset.status.split(" ");
    node.hidden = Boolean(chosen && !kinds.includes(chosen)) || !words.every((word) => text.includes(word));
    shown += node.hidden ? 0 : 1;
  }
  for (const button of buttons) button.setAttribute("aria-pressed", button.dataset.status === chosen);
  document.getElementById("shown").textContent = `${shown} of ${hosts.length} hosts`;
}

for (const button of buttons) {
  button.addEventListener("click", () => {
    chosen = chosen === button.dataset.status ? "" : button.dataset.status;
    filter();
  });
}
search.addEventListener("input", filter);
filter();
