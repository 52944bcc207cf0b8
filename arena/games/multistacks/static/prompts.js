// What a table of Multi-Stacks tells its person. It only words the actions that the engine lists.

export const ROLES = {
  up: ["↑", "one up, any colour"],
  down: ["↓", "one down, any colour"],
  same: ["=", "one up or down, same colour"],
  alternate: ["≠", "one up or down, other colour"],
};

const listed = (parts) => parts.filter(Boolean).join(", or ");

export function prompt({ picture, you, picked, actions }) {
  const may = (verb) => actions.some((action) => action.split(" ")[0] === verb);
  if (picked.length) {
    const places = listed([may("play") && "a marked stack to play the card on it", may("open") && "a free space to open a stack with it",
      may("give") && "a marked player to give it to them"]);
    const jack = picked[0].startsWith("J") && (may("play") || may("open")) ? " A jack that is played moves the roles on." : "";
    const gift = may("give") && picture.phase !== "give" ? " After a gift you play no more cards this turn." : "";
    return `Click ${places}.${jack}${gift}`;
  }
  const role = `Your role plays ${ROLES[picture.roles[you]][1]}.`;
  if (may("start")) return "First choose who begins: look at the hands, and click the player who takes the first turn.";
  if (may("stuck")) return `You can neither play nor draw, so you must pass. ${role} The team loses if everyone is stuck in a row.`;
  const plays = may("play") || may("open");
  if (may("draw")) {
    return plays ? `Click the pile to draw, or a marked card to play it. Once you play, you draw no more. ${role}`
      : `You have no card to play, so click the pile to draw one. ${role}`;
  }
  if (!may("end")) return `You must play a card: click a marked one. ${role}`;
  if (!plays && !may("give")) return "You can do no more, so end the turn.";
  return `Click a marked card to ${[plays && "play it", may("give") && "give it to a partner"].filter(Boolean).join(" or ")}, or end the turn.${plays ? ` ${role}` : ""}`;
}

export function button(name, { picture, you }) {
  if (name === "pile") return "Draw a card";
  if (picture.phase === "start") return name === `seat ${you}` ? "I begin" : `S${name.slice(1)} begins`;
}

export function attempt({ picked: [first, second] }) {
  if ([first, second].includes("pile")) return "draw";
  if (second === "new stack") return `open ${first}`;
  const [place, number] = second?.split(" ") ?? [];
  return number && `${place === "seat" ? "give" : "play"} ${first} ${number}`;
}
