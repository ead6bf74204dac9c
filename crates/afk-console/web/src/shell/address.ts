// Reads what a page is told in its address.

type TextFields<Name extends string> = Partial<Record<Name, string>>;

/** A reader of a query string that keeps the named fields. */
export function textFields<Name extends string>(
  ...names: Name[]
): (search: Record<string, unknown>) => TextFields<Name> {
  return (search) => {
    const fields: TextFields<Name> = {};
    for (const name of names) {
      const value = search[name];
      if (typeof value === "string" && value) fields[name] = value;
    }
    return fields;
  };
}

/** The project and task in a `web+afk://new?…` link. Any site can make one, so nothing else is taken from it. */
export function searchOfLink(link: string): TextFields<"project" | "task"> {
  const query = /^web\+afk:[^?]*\?([^#]*)/.exec(link)?.[1];
  return textFields("project", "task")(Object.fromEntries(new URLSearchParams(query)));
}
