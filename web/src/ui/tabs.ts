/** The tabs of the answers, worked by mouse or by the arrow keys. */

import { find } from "./dom";

export type Tab = "play" | "what-if" | "explain" | "browse";

const TABS: Tab[] = ["play", "what-if", "explain", "browse"];

export class Tabs {
  current: Tab = "play";

  constructor(private readonly onChange: () => void) {
    TABS.forEach((tab, index) => {
      const button = find(`tab-${tab}`);
      button.addEventListener("click", () => this.choose(tab));
      button.addEventListener("keydown", ({ key }) => {
        const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
        const next = step && TABS.at((index + step) % TABS.length);
        if (!next) return;
        this.choose(next);
        find(`tab-${next}`).focus();
      });
    });
    this.draw();
  }

  choose(tab: Tab): void {
    this.current = tab;
    this.draw();
    this.onChange();
  }

  private draw(): void {
    for (const tab of TABS) {
      const button = find(`tab-${tab}`);
      button.setAttribute("aria-selected", String(tab === this.current));
      button.tabIndex = tab === this.current ? 0 : -1;
      find(tab).hidden = tab !== this.current;
    }
  }
}
