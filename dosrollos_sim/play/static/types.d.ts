// What the server sends; views.py makes it.

interface Card {
  number: number;
  points: number;
  symbols: string[];
  name: string;
  text: string;
  words: string;
  totals: number[];
}
interface Counted extends Card {
  count: number;
}
interface Kind {
  number: number;
  points: number;
  symbols: string[];
  name: string;
  count: number;
}
interface Move {
  seat: number;
  card: string;
}
interface Conditions {
  deck: string;
  standIn: boolean;
  rules: string[];
  goal: string;
  symbols: Box["symbols"];
  unseen: string;
  trouble?: string;
}
interface About extends Conditions {
  sizes: number[];
  maxName: number;
  strengths: string[];
}
interface Player {
  name: string;
  score: number;
  cards: Card[];
  bot?: string;
  chance?: { value: number; interval: string } | null;
}
interface Roll {
  seat: number;
  faces: number[];
  hit: boolean;
}
interface Said {
  headline: string;
  margin: string;
  why: string;
}
interface Hint extends Said {
  best: Move;
  figures: string[][];
}
interface Verdict extends Said {
  mistake: boolean;
  cost: string;
}
interface Score {
  asked: number;
  right: number;
  streak: number;
}
interface Answer extends Said {
  right: boolean;
  cost: string;
  best: Move;
  score: Score;
}
interface Entry {
  id: string;
  names: string[];
  started: string | null;
  over: boolean;
  summary: string;
}

interface Table extends Conditions {
  players: Player[];
  row: (Card | null)[];
  pile: number;
  under: Card[];
  moves: Move[];
  chooser: number | null;
  action: string;
}

interface Game extends Table {
  revision: string;
  due: "up" | "wins" | "steals" | "explodes" | "roll" | "go on" | "over";
  onScreen: boolean;
  ready: boolean;
  roller: number;
  summary: string;
  left: Counted[];
  holdable: Counted[] | null;
  canUndo: boolean;
  canEndRound: boolean;
  canClear: boolean;
  isLastRound: boolean;
  justChose: boolean;
  dice: Roll[];
  log: string[];
  stale?: boolean;
}

interface Box {
  cards: Counted[];
  symbols: { name: string; effect: string; onlyOn: number | null }[];
  numbers: number[];
  maxPoints: number;
  endings: string[];
  ignored: string[];
}

interface Review extends Conditions {
  finding: string[];
  names: string[];
  chances: { step: number; what: string; player: string; chance: number; chance_low: number; chance_high: number }[];
  turning_points: { step: number; what: string; player: string; before: number; after: number }[];
  mistakes: { player: string; picked: string; best: string; words: string; cost: string; why: string }[];
  luck: { player: string; start: number; own_choices: number; others_choices: number; luck: number; result: number }[];
}

interface Crib extends Conditions {
  tips: { rule: string; pays: boolean; isFinePoint: boolean; worth: string; gain: string }[];
  method: string;
  nonePays: string;
}

type Child = Node | string | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | null | undefined>;
