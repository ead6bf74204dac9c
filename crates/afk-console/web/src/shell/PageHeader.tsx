// The bar at the top of every page.

import { Link, useCanGoBack, useRouter } from "@tanstack/react-router";
import { ChevronLeft, PanelLeft } from "lucide-react";
import type { ReactNode } from "react";
import { isSidebarOpen } from "../state/preferences";
import { useStore } from "../state/store";
import { IconButton, iconButtonClass } from "../ui/Button";
import { usePageTitle } from "./title";

interface PageHeaderProps {
  /** Also names the browser's tab. */
  title: string;
  /** Quiet text before the title, such as a project's name. A phone leaves it out. */
  parent?: string;
  /** Right after the title. */
  badge?: ReactNode;
  /** For a page that hides the phone's tab bar. */
  hasBack?: boolean;
  /** Controls at the right. */
  children?: ReactNode;
}

export function PageHeader({ title, parent, badge, hasBack, children }: PageHeaderProps): ReactNode {
  usePageTitle(title);
  const hasSidebar = useStore(isSidebarOpen);
  return (
    <header className="flex h-12 shrink-0 items-center gap-2 border-b pr-2 pl-4 max-md:h-13">
      {hasBack && <BackButton />}
      {!hasSidebar && (
        <IconButton
          icon={PanelLeft}
          label="Show the sidebar"
          className="-ml-2 max-md:hidden"
          onClick={() => isSidebarOpen.set(true)}
        />
      )}
      {parent && (
        <span className="flex max-w-48 shrink-0 gap-2 text-faint text-sm max-md:hidden">
          <span className="truncate">{parent}</span>
          <span aria-hidden>/</span>
        </span>
      )}
      <h1 className="truncate font-medium text-sm max-md:font-semibold max-md:text-prose">{title}</h1>
      {badge}
      <div className="ml-auto flex shrink-0 items-center gap-1">{children}</div>
    </header>
  );
}

function BackButton(): ReactNode {
  const router = useRouter();
  const canGoBack = useCanGoBack();
  return (
    <span className="-mr-1 -ml-3 flex md:hidden">
      {canGoBack ? (
        <IconButton icon={ChevronLeft} label="Back" onClick={() => router.history.back()} />
      ) : (
        <Link to="/" aria-label="Back" className={iconButtonClass()}>
          <ChevronLeft />
        </Link>
      )}
    </span>
  );
}
