// Settings: one window, with a grouped sidebar on a desktop and a selector on a phone.

import { Link, useNavigate, useParams } from "@tanstack/react-router";
import type { ComponentType, ReactNode } from "react";
import { MissingPage } from "../shell/FailedPages";
import { PageHeader } from "../shell/PageHeader";
import { Select } from "../ui/Field";
import { NAV_ROW } from "../ui/navRow";
import { PageBody } from "../ui/Page";
import { ApiKeys } from "./ApiKeys";
import { Appearance } from "./Appearance";
import { Devices } from "./Devices";
import { GitIdentity } from "./GitIdentity";
import { Guidelines } from "./Guidelines";
import { Models } from "./Models";
import { Notifications } from "./Notifications";
import { Retention } from "./Retention";
import { Shortcuts } from "./Shortcuts";
import { SECTIONS, type SectionId } from "./sections";

const VIEWS: Record<SectionId, ComponentType> = {
  appearance: Appearance,
  shortcuts: Shortcuts,
  notifications: Notifications,
  history: Retention,
  devices: Devices,
  models: Models,
  git: GitIdentity,
  guidelines: Guidelines,
  keys: ApiKeys,
};

const GROUPS = [...new Set(SECTIONS.map((section) => section.group))];

export function SettingsPage(): ReactNode {
  const navigate = useNavigate();
  const params = useParams({ from: "/settings/$section" });
  const section = SECTIONS.find(({ id }) => id === params.section);
  if (!section) return <MissingPage />;
  const View = VIEWS[section.id];

  return (
    <>
      <PageHeader title="Settings">
        <Select
          aria-label="Section"
          value={section.id}
          options={SECTIONS.map(({ id, label, group }) => ({ value: id, label, group }))}
          onChange={(id) => navigate({ to: "/settings/$section", params: { section: id } })}
          className="mr-2 w-48 lg:hidden"
        />
      </PageHeader>
      <div className="flex min-h-0 flex-1">
        <SectionList />
        <PageBody key={section.id} className="max-w-3xl gap-7 lg:px-12 lg:pt-10">
          <div>
            <h2 className="font-semibold text-xl tracking-tight">{section.label}</h2>
            <p className="mt-1 text-muted text-sm">{section.summary}</p>
          </div>
          <View />
        </PageBody>
      </div>
    </>
  );
}

function SectionList(): ReactNode {
  return (
    <nav aria-label="Settings" className="flex w-52 shrink-0 flex-col gap-4 overflow-y-auto border-r p-3 max-lg:hidden">
      {GROUPS.map((group) => (
        <div key={group} className="flex flex-col gap-px">
          <p className="px-2 py-1 font-medium text-faint text-xs">{group}</p>
          {SECTIONS.filter((section) => section.group === group).map((section) => (
            <Link key={section.id} to="/settings/$section" params={{ section: section.id }} className={NAV_ROW}>
              <section.icon />
              {section.label}
            </Link>
          ))}
        </div>
      ))}
    </nav>
  );
}
