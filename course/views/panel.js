// Shows the markup that Python sends, and reports clicks on anything that has a data-move.
export default {
  render({ model, el }) {
    el.classList.add("course-screen", "jp-RenderedHTMLCommon");
    const draw = () => {
      el.innerHTML = model.get("markup");
    };
    const choose = (event) => {
      const move = event.target.closest("[data-move]");
      if (!move) return;
      event.preventDefault();
      event.stopPropagation();
      const turn = move.closest("[data-turn]").dataset.turn;
      model.send({ move: Number(move.dataset.move), turn: Number(turn) });
    };
    el.addEventListener("click", choose);
    el.addEventListener("keydown", (event) => {
      if (event.key === "Enter" || event.key === " ") choose(event);
    });
    model.on("change:markup", draw);
    draw();
  },
};
