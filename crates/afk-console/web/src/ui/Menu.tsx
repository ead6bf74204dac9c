// A dropdown menu.

import { Menu as BaseMenu } from "@base-ui/react/menu";
import { clsx } from "clsx";
import { Check, type LucideIcon } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { ShortcutKeys } from "./Kbd";

interface MenuProps {
  /** The button that opens it. */
  trigger: ReactElement;
  align?: "start" | "end";
  side?: "top" | "bottom";
  children: ReactNode;
}

export function Menu({ trigger, align = "end", side = "bottom", children }: MenuProps): ReactNode {
  return (
    <BaseMenu.Root>
      <BaseMenu.Trigger render={trigger} />
      <BaseMenu.Portal>
        <BaseMenu.Positioner align={align} side={side} sideOffset={4} collisionPadding={8}>
          <BaseMenu.Popup
            className={clsx(
              "max-h-(--available-height) min-w-[max(12rem,var(--anchor-width))]",
              "max-w-[min(24rem,var(--available-width))] animate-appear overflow-y-auto rounded-lg border",
              "bg-raised p-1 dark:border-line-strong shadow-float outline-none",
            )}
          >
            {children}
          </BaseMenu.Popup>
        </BaseMenu.Positioner>
      </BaseMenu.Portal>
    </BaseMenu.Root>
  );
}

interface MenuItemProps {
  icon?: LucideIcon;
  /** A second, quieter line. */
  detail?: ReactNode;
  /** The id of a shortcut whose keys to show. */
  shortcut?: string;
  isChosen?: boolean;
  isDanger?: boolean;
  disabled?: boolean;
  onClick: () => void;
  children: ReactNode;
}

export function MenuItem(props: MenuItemProps): ReactNode {
  const { icon: Icon, detail, shortcut, isChosen, isDanger, children, ...rest } = props;
  return (
    <BaseMenu.Item
      {...rest}
      aria-current={isChosen}
      className={clsx(
        "flex cursor-default select-none items-center gap-2.5 rounded-md px-2 py-1.5 text-sm outline-none",
        "data-highlighted:bg-selected data-disabled:opacity-50 max-md:py-2.5 max-md:text-base",
        isDanger && "text-bad",
      )}
    >
      {Icon && <Icon className={clsx(!isDanger && "text-faint")} />}
      <span className="min-w-0 flex-1">
        <span className="block truncate">{children}</span>
        {detail && <span className="wrap-anywhere block text-faint text-xs">{detail}</span>}
      </span>
      {shortcut && <ShortcutKeys id={shortcut} />}
      {isChosen && <Check className="text-accent-ink" />}
    </BaseMenu.Item>
  );
}

export function MenuSeparator(): ReactNode {
  return <BaseMenu.Separator className="-mx-1 my-1 border-t" />;
}
