// Fetches History a page at a time.

import { api, unwrap } from "../api/client";
import { runWork, sessionWork, type Work } from "../work/work";

export type Shelf = "sessions" | "runs" | "archived";

export interface Filters {
  /** A search looks on every shelf. */
  words: string;
  shelf: Shelf;
  project?: string;
}

export interface Page {
  items: Work[];
  next?: string | null;
}

const PAGE_SIZE = 40;

export async function fetchPage({ words, shelf, project }: Filters, cursor: string | undefined): Promise<Page> {
  const paging = { project, cursor, limit: PAGE_SIZE };
  if (shelf === "runs" && !words) {
    const { items, next } = await unwrap(api.GET("/runs", { params: { query: paging } }));
    return { items: items.map(runWork), next };
  }
  const query = words ? { ...paging, q: words } : { ...paging, archived: shelf === "archived" };
  const { items, next } = await unwrap(api.GET("/sessions", { params: { query } }));
  return { items: items.map(sessionWork), next };
}
