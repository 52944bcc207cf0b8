// These prompts guide a person who plays Run. They only word the actions that the engine lists.

const kindOf = (picture, name) => ({ w: "cow", b: "cow", W: "cowboy", B: "cowboy" })[picture.cells[name]] ?? name;

function parsed({ picture, actions }) {
  return actions.map((action) => {
    const [verb, first, second] = action.split(" ");
    return { verb, kind: kindOf(picture, first), captures: verb === "move" && second in picture.cells };
  });
}

const blocked = (kind) => `You cannot place or move a ${kind} now, so your ${kind} action must remove one of your ${kind}s from the game.`;

function afterPick(turn) {
  const [name] = turn.picked;
  const actions = parsed(turn);
  const [{ verb, kind }] = actions;
  if (verb === "place") return `Click a marked cell of your start row to place the ${kind} there.`;
  if (verb === "remove") return `${blocked(kind)} Click the button to remove this ${kind}.`;
  if (verb === "score") return `The cow on ${name} has crossed the prairie. Click your pen, which is marked, to score it.`;
  const capture = actions.some(({ captures }) => captures) ? " Moving onto an enemy piece captures it." : "";
  return `Click a marked cell to move the ${kind} there from ${name}.${capture}`;
}

export function prompt(turn) {
  if (turn.picked.length) return afterPick(turn);
  const actions = parsed(turn);
  const kindsThat = (verb) => ["cow", "cowboy"].filter((kind) => actions.some((each) => each.verb === verb && each.kind === kind));
  const due = [...new Set(actions.map(({ kind }) => kind))];
  const agenda = turn.picture.phase === "opening" ? "The first turn is one action."
    : due.length > 1 ? "Take a cow action and a cowboy action, in either order." : `Take your ${due[0]} action.`;
  const offer = (verb, where) => kindsThat(verb).length > 0 && `a ${kindsThat(verb).join(" or ")} ${where} to ${verb} it`;
  const clicks = [offer("place", "in your hand"), offer("move", "on the board"), offer("score", "on the far row"), offer("remove", "that is marked")];
  return [agenda, ...kindsThat("remove").map(blocked), `Click ${clicks.filter(Boolean).join(", or ")}.`].join(" ");
}

export const button = (name) => name === "pen" && "Score this cow";

export function attempt({ picked: [first, second] }) {
  const isCell = (name) => /^[a-k]\d$/.test(name);
  if (second === "pen") return isCell(first) && `score ${first}`;
  if (!isCell(second)) return null;
  return isCell(first) ? `move ${first} ${second}` : `place ${first} ${second}`;
}
