/** A slider for each number of the project, and for each option of its rules. */

import type { Projects } from "../projects/projects";
import type { Survey } from "../projects/survey";
import { button, fill, find, make, muted, named, numberBox, tickBox } from "../ui/dom";
import { dialsOf, OPTIONS, rangeOf, turn, type Dial } from "./dials";

interface Row {
  element: HTMLElement;
  update: () => void;
}

export class Sliders {
  dials: Dial[] = [];
  private rows: Row[] = [];
  private isTurning = false;

  constructor(
    private readonly projects: Projects,
    survey: Survey,
    private readonly onCurve: (dial: Dial) => void,
  ) {
    projects.listen((project, before) => {
      if (!before) this.dials = [];
      // After any other edit the numbers' places are unknown until the script is read again.
      const isEdited =
        !before || before.files.some((file, at) => file.text !== project.files[at]?.text);
      if (isEdited && !this.isTurning) find("sliders").inert = true;
    });
    survey.listen((surveyed) => this.take(dialsOf(surveyed)));
  }

  private take(dials: Dial[]): void {
    const keys = (all: Dial[]): string => all.map(({ key }) => key).join("\n");
    const isSameScript = dials.length > 0 && keys(dials) === keys(this.dials);
    this.dials = dials;
    find("sliders").inert = false;
    // Drawing anew would snatch a slider from under the pointer.
    if (!isSameScript) this.draw();
    for (const row of this.rows) row.update();
  }

  private draw(): void {
    this.rows = this.dials.map((dial, at) => this.row(dial, at));
    const groups = [...new Set(this.dials.map(({ group }) => group))].map((group, index) => {
      const rows = this.rows.filter((_, at) => this.dials[at]?.group === group);
      const grid = make("div", "dials", ...rows.map(({ element }) => element));
      if (!group) return grid;
      const open = group !== OPTIONS && index < 4;
      return Object.assign(make("details", "", make("summary", "", group), grid), { open });
    });
    groups.sort((a, b) => +(b.tagName === "DIV") - +(a.tagName === "DIV"));
    fill(
      find("sliders"),
      ...groups,
      groups.length === 0 && muted("Each number in the script gets a slider here."),
    );
  }

  private row(first: Dial, at: number): Row {
    const dial = (): Dial => this.dials[at] ?? first;
    const name = make("span", "dial-name", first.label);
    const set = (value: number | boolean): void => {
      this.isTurning = true;
      turn(this.projects, this.dials, dial(), value);
      this.isTurning = false;
      update();
    };
    const tick = tickBox(first.value === true, set);
    const box = numberBox(Number(first.value), (it) =>
      set(first.inDice ? Math.abs(Math.round(it)) : it),
    );
    const { low, high, step } = rangeOf(first);
    const slider = make("input", "");
    Object.assign(slider, { type: "range", min: low, max: high, step });
    slider.addEventListener("input", () => set(slider.valueAsNumber));
    const curve = button("Curve", () => this.onCurve(dial()), "quiet");
    const update = (): void => {
      const { label, doc, value } = dial();
      Object.assign(name, { textContent: label, title: doc || label });
      slider.min = String(Math.min(Number(slider.min), Number(value)));
      slider.max = String(Math.max(Number(slider.max), Number(value)));
      named(label, Object.assign(slider, { value }));
      named(label, Object.assign(tick, { checked: value === true }));
      named(`Value of ${label}`, box);
      named(`Curve over ${label}`, curve);
      if (document.activeElement !== box) box.value = String(value);
    };
    const controls = typeof first.value === "boolean" ? [tick] : [slider, box, curve];
    return { element: make("div", "dial", name, ...controls), update };
  }
}
