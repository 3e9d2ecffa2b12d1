/** Menus that drop from a button. Arrow keys move through one, and only Enter or a click chooses. */

import { button, make } from "./dom";

/** A text alone is a heading, and an empty one a dividing line. */
export type Item = { label: string; run: () => void; isCurrent?: boolean } | string;

const MARGIN = 8;

export function attachMenu(opener: HTMLButtonElement, items: () => Item[] | Promise<Item[]>): void {
  const menu = Object.assign(make("div", "menu"), { popover: "auto", role: "menu" });
  const row = (item: Item): HTMLElement => {
    if (typeof item === "string") return item ? make("p", "", item) : make("hr", "");
    const choose = (): void => {
      menu.hidePopover();
      item.run();
    };
    const choice = button(item.label, choose);
    return Object.assign(choice, { role: "menuitem", ariaCurrent: item.isCurrent ? "true" : null });
  };
  const open = async (): Promise<void> => {
    menu.replaceChildren(...(await items()).map(row));
    const { left, bottom } = opener.getBoundingClientRect();
    const furthest = document.documentElement.clientWidth - menu.offsetWidth - MARGIN;
    menu.style.left = `${Math.max(MARGIN, Math.min(left, furthest)) + scrollX}px`;
    menu.style.top = `${bottom + 4 + scrollY}px`;
    menu.style.maxHeight = `${Math.max(200, innerHeight - bottom - 2 * MARGIN)}px`;
    menu.querySelector("button")?.focus();
  };
  menu.addEventListener("toggle", () => {
    if (menu.matches(":popover-open")) void open();
    else menu.replaceChildren();
  });
  menu.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Tab") menu.hidePopover();
    if (!step) return;
    event.preventDefault();
    const all = [...menu.querySelectorAll("button")];
    all.at((all.findIndex((it) => it === document.activeElement) + step) % all.length)?.focus();
  });
  opener.after(menu);
  opener.popoverTargetElement = menu;
  opener.ariaHasPopup = "menu";
}
