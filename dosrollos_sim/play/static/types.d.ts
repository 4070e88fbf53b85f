// The requests that the page makes and what the server answers, which views.py makes; then the page's own states.

interface Routes {
  "GET about": { answer: About };
  "GET games": { query: { from: number; deleted: number | null }; answer: { games: Entry[]; more: boolean } };
  "POST games": { body: NewGame; answer: { id: string } };
  "GET games/:id": { query: { since?: string | null; at: string | null }; answer: Game | { same: true } };
  "POST games/:id": { body: Queued & { revision: string }; answer: Tapped };
  "GET games/:id/hint": { query: { sharp: number | null; at: string | null }; answer: Hint };
  "GET games/:id/verdict": { query: { entry: string | null }; answer: Verdict };
  "GET games/:id/review": { answer: Review };
  "POST games/:id/branch": { query: { at: string | null }; body: { id: string }; answer: { id: string } };
  "POST games/:id/delete": { body: object; answer: object };
  "POST games/:id/restore": { body: object; answer: object };
  "GET box": { query: { since: string }; answer: Box | { same: true } };
  "POST box": { body: NewBox; answer: { saved: boolean; box: Box } };
  "POST box/upload": {
    query: { ending: string; edition: number; symbols: string; sheet: string | null };
    body: Blob;
    answer: Uploaded;
  };
  "GET puzzle": { query: { players: number }; answer: Table & { score: Score; order: string } };
  "POST puzzle": { query: { players: number }; body: Move & { number: number }; answer: Answer };
  "GET crib": { query: { players: number }; answer: Crib };
}
interface Asking<R extends keyof Routes> {
  id?: string;
  query?: Routes[R] extends { query: infer Query } ? Query : never;
  body?: Routes[R] extends { body: infer Body } ? Body : never;
  whileWaiting?: () => void;
}

interface NewGame {
  id: string;
  players: { name: string; strength: string }[];
  on_screen: boolean;
}
/** `taps.py` says what each kind needs. An open win may say what is `then` asked for. */
interface Tap {
  kind:
    | ("up" | "wins" | "steals" | "explodes" | "misses" | "clears" | "go on" | "skip")
    | ("holds" | "now holds" | "rolls" | "to steal" | "to explode")
    | ("correct" | "insert" | "remove" | "put back" | "cancel win" | "on roll")
    | ("leave out" | "leave all out" | "cancel" | "undo" | "redo" | "rename");
  seat?: number | null;
  card?: string;
  total?: number;
  entry?: string;
  roll?: number;
  more?: boolean;
  sure?: boolean;
  title?: string;
  names?: string[];
  then?: { empty: number[]; winsNext: boolean } | null;
}
type Queued = Tap & { id: string };
type Tapped =
  | { outcome: "counted" | "overtaken" | "stale"; said: string; game: Game }
  | { outcome: "unsure"; said: string; game?: undefined };

interface Card {
  number: number;
  points: number;
  symbols: string[];
  name: string;
  text: string;
  words: string;
  totals: number[];
}
interface Left extends Card {
  count: number;
}
interface CardSymbol {
  name: string;
  effect: string;
  onlyOn: number | null;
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
  symbols: CardSymbol[];
  unseen: string;
  trouble?: string;
}
interface About extends Conditions {
  sizes: number[];
  runsOut: number[];
  maxName: number;
  maxTitle: number;
  strengths: string[];
}
interface Player {
  name: string;
  score: number;
  cards: Card[];
  room: number;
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
  isSharp: boolean;
  rolls: { entry: string; roll: number; words: string }[];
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
  picked: Move;
  score: Score;
}
interface LogEntry {
  entry: string;
  kind: string;
  words: string;
  taps: Tap["kind"][];
}
interface Correction extends Said {
  seat: number;
  laysTheTable: boolean;
}
interface Entry {
  title: string;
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
  due: "up" | "wins" | "steals" | "explodes" | "roll" | "go on" | "over" | "saving";
  onScreen: boolean;
  ready: boolean;
  mover: number | null;
  open: Tap[];
  summary: string;
  title: string;
  kinds: Left[];
  hadChoice: boolean;
  correction: Correction | null;
  past: { next: string; playOn: string } | null;
  undos: number;
  redos: number;
  isBeingLaid: boolean;
  fillsTheRow: boolean;
  winsNext: boolean;
  isLastRound: boolean;
  toJudge: string | null;
  dice: Roll[];
  log: LogEntry[];
}

interface Contents {
  cards: Kind[];
  title: string;
  rules: { name: string; value: unknown; words: string }[];
  symbols: (CardSymbol & { effects: object })[];
}
interface Box {
  revision: string;
  contents: Contents;
  earlier: { saved: string; contents: Contents; differs: string }[];
  usualSymbols: CardSymbol[];
  given: string;
  runsOut: number[];
  numbers: number[];
  maxPoints: number;
  maxName: number;
  maxCards: number;
}
interface NewBox {
  revision: string;
  cards: Kind[];
  title: string;
  rules: Record<string, unknown>;
  symbols: Record<string, object>;
}
interface Uploaded {
  contents?: Contents;
  isList?: boolean;
  ignored?: string[];
  error?: string;
  wants?: string;
  sheets: string[];
}

interface Review extends Conditions {
  finding: string[];
  names: string[];
  chances: { step: number; what: string; player: string; chance: number; chance_low: number; chance_high: number }[];
  turning_points: { step: number; what: string; player: string; before: number; after: number }[];
  choices: {
    entry: string;
    mistake: boolean;
    player: string;
    picked: string;
    best: string;
    words: string;
    cost: string;
    why: string;
  }[];
  luck: { player: string; start: number; own_choices: number; others_choices: number; luck: number; result: number }[];
}

interface Tip {
  when: string;
  do: string;
  example: string;
  needs_sums: boolean;
  rule: string;
  pays: boolean;
  gain: string;
}
interface Crib extends Conditions {
  tips: Tip[];
  method: string;
}

/** A game is played, laid as it lies, or shown as it stood before an entry. */
interface Visit {
  id: string;
  mode: "game" | "join" | "then";
  at: string | null;
}
type Phase =
  { name: "rolling"; before: Game } | { name: "judging" } | { name: "warning"; verdict: Verdict } | { name: "open" };
/** Holds a half-entered step: the place in the row, the total that won it, and the number whose cards are shown. */
interface Picking {
  place: number | null;
  total: number | null;
  number: number | null;
}
interface Marks {
  best?: Move;
  picked?: Move;
}
interface DraftState {
  revision: string;
  contents: Contents;
}
/** Null stands for the saved box. `at` is the state on show. */
interface Drafts {
  states: (DraftState | null)[];
  at: number;
}
/** A state is the numbers of its parts: all but the cards, and then each kind of card. */
interface StoredDrafts {
  parts: string[];
  states: (number[] | null)[];
  at: number;
}
type Shower = (signal: AbortSignal, about: About, id: string, at: string) => unknown;

type Child = Node | string | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | null | undefined>;
