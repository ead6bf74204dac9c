// Buttons, and the same look for links.

import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Spinner } from "./Spinner";

const VARIANTS = {
  primary: "bg-accent text-on-accent shadow-card not-disabled:hover:bg-accent-hover",
  secondary: "border border-line-strong bg-raised text-ink shadow-card not-disabled:hover:bg-hover",
  ghost: "text-muted not-disabled:hover:bg-selected not-disabled:hover:text-ink aria-expanded:bg-selected",
  danger: "border border-bad/30 bg-bad-soft text-bad not-disabled:hover:border-bad/60",
};

const SIZES = {
  sm: "h-7 px-2.5 text-xs max-md:h-9 max-md:text-sm",
  md: "h-8 px-3 text-sm max-md:h-10 max-md:text-base",
};
const ICON_SIZES = { sm: "size-6 max-md:size-9", md: "size-8 max-md:size-10" };

const BASE =
  "inline-flex shrink-0 select-none items-center justify-center gap-1.5 whitespace-nowrap rounded-md font-medium " +
  "transition-colors disabled:opacity-50";

interface Look {
  variant?: keyof typeof VARIANTS;
  size?: keyof typeof SIZES;
}

export function buttonClass({ variant = "secondary", size = "md" }: Look = {}): string {
  return clsx(BASE, VARIANTS[variant], SIZES[size]);
}

export function iconButtonClass({ variant = "ghost", size = "md" }: Look = {}): string {
  return clsx(BASE, VARIANTS[variant], ICON_SIZES[size]);
}

interface ButtonProps extends ComponentProps<"button">, Look {
  icon?: LucideIcon;
  /** Shows a spinner, and takes no second press. */
  isBusy?: boolean;
}

export function Button({ variant, size, icon: Icon, isBusy, className, children, ...rest }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      {...rest}
      disabled={rest.disabled || isBusy}
      className={clsx(buttonClass({ variant, size }), className)}
    >
      {isBusy ? <Spinner /> : Icon && <Icon className="size-3.5" />}
      {children}
    </button>
  );
}

interface IconButtonProps extends Omit<ComponentProps<"button">, "children">, Look {
  icon: LucideIcon;
  label: string;
}

export function IconButton({ variant, size, icon: Icon, label, className, ...rest }: IconButtonProps): ReactNode {
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      {...rest}
      className={clsx(iconButtonClass({ variant, size }), className)}
    >
      <Icon />
    </button>
  );
}
