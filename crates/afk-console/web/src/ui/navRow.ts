// The look of a row in a sidebar. The router marks the link to the open page with `aria-current`.

export const NAV_ROW =
  "flex h-7.5 w-full shrink-0 items-center gap-2.5 rounded-md px-2 text-muted text-sm -outline-offset-2 " +
  "hover:bg-hover hover:text-ink aria-[current=page]:bg-selected aria-[current=page]:text-ink";
