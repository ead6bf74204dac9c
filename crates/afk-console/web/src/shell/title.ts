// The name of the page on screen, which the shell puts in the document's title.

import { useEffect } from "react";
import { createStore } from "../state/store";

export const pageTitle = createStore("");

export function usePageTitle(title: string): void {
  useEffect(() => {
    pageTitle.set(title);
    return () => pageTitle.set("");
  }, [title]);
}
