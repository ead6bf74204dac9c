// Values as people read them, in the same forms as in the terminal.

const MINUTE = 60_000;

export function grouped(number: number): string {
  return number.toLocaleString("en-GB");
}

export function count(number: number, noun: string): string {
  return `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** For a narrow column: "now", "5m", "3h", "2d". */
export function shortAge(timestamp: string, now: number = Date.now()): string {
  const minutes = Math.floor((now - Date.parse(timestamp)) / MINUTE);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)}h`;
  return `${Math.floor(minutes / (24 * 60))}d`;
}

export function age(timestamp: string, now: number = Date.now()): string {
  const short = shortAge(timestamp, now);
  return short === "now" ? "just now" : `${short} ago`;
}

export function dateTime(timestamp: string): string {
  return new Date(timestamp).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export function duration(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  if (seconds < 10) return `${(ms / 1000).toFixed(1)}s`;
  if (seconds < 60) return `${seconds}s`;
  if (minutes < 60) return `${minutes}m ${twoDigits(seconds % 60)}s`;
  return `${Math.floor(minutes / 60)}h ${twoDigits(minutes % 60)}m`;
}

/** An unknown price is never shown as zero. */
export function cost(usd: number | null | undefined): string {
  if (usd == null) return "unknown";
  if (usd > 0 && usd < 0.005) return "<$0.01";
  return `$${usd.toLocaleString("en-GB", { minimumFractionDigits: 2, maximumFractionDigits: 2 })}`;
}

export function tokens(number: number): string {
  if (number < 1000) return String(number);
  if (number < 1_000_000) return `${(number / 1e3).toFixed(1)}k`;
  return `${(number / 1e6).toFixed(1)}M`;
}

export function size(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  if (bytes < 1_000_000) return `${Math.round(bytes / 1e3)} kB`;
  return `${(bytes / 1e6).toFixed(1)} MB`;
}

export function firstLine(text: string): string {
  return text.trim().split("\n", 1)[0] ?? "";
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** The hub's lower-case phrases as sentences. The program's name and paths keep their case. */
export function sentence(text: string): string {
  const startsWithName = /^(afk\b|\S*[/._])/.test(text);
  const start = startsWithName ? text : capitalised(text);
  return /[.?!]$/.test(start) ? start : `${start}.`;
}

export function shortHash(hash: string): string {
  return hash.slice(0, 7);
}

/** The lines of a field that takes one entry on each. */
export function linesOf(text: string): string[] {
  return text.split("\n").filter((line) => line.trim());
}

/** Quoted if a shell would make anything else of it. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function tildePath(path: string, home: string): string {
  return path === home || path.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
}

function twoDigits(number: number): string {
  return String(number).padStart(2, "0");
}
