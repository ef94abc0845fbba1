// What the explorer shows, read from the address: `where` and `pick` (repeated), `sort`, `columns`, `unknown` and `all`.

import { filter, findColumn, ordered, parse } from "./conditions.js";
import { change, query } from "./query.js";

export const CURRENT = "current";
export const MOST_PICKED = 6;
const TOLD_BY_THE_CONTROLS = ["cloud", "region", CURRENT];

/** An address with no filter means current generations, so one that asks for all must say so. */
export const changeFilter = (where, options) => change({ where, all: where.length ? [] : ["1"], unknown: [] }, options);

/** Ticks or unticks a type. False if as many are ticked as can be compared. */
export function togglePick({ table, picked }, row) {
  const rows = picked.includes(row) ? picked.filter((other) => other !== row) : [...picked, row];
  if (rows.length <= MOST_PICKED) change({ pick: rows.map((each) => table.names[each]) }, { replace: true });
  return rows.length <= MOST_PICKED;
}

/** Where only older generations match, as when one is asked for by name, those are shown. */
function match({ rows, view, columns }, conditions) {
  const found = filter(rows, conditions, view);
  const anyGeneration = conditions.filter(({ column, operator }) => column.id !== CURRENT || operator !== "has");
  const wider = anyGeneration.length < conditions.length ? filter(rows, anyGeneration, view) : found;
  const older = wider === found ? 0 : wider.matching.filter((row) => columns.get(CURRENT)[view][row]?.[0] === "false").length;
  if (found.matching.length || !wider.matching.length) return { ...found, conditions, older };
  return { ...wider, conditions: anyGeneration, older: 0, isAllOlder: older === wider.matching.length };
}

/** A part of the address that cannot be read is reported, and has no effect. */
export function readSelection(table) {
  const given = query();
  const problems = [...(table.problems ?? [])];
  const each = (texts, read) =>
    texts.flatMap((text) => {
      try {
        return [read(text, table)];
      } catch (error) {
        problems.push(error.message);
        return [];
      }
    });

  const where = given.has("where") || given.has("all") ? given.getAll("where") : [CURRENT];
  const understood = each(where, parse);
  const { conditions, matching, undecided, older, isAllOlder } = match(table, understood);
  const showsUndecided = given.has("unknown");
  const shown = showsUndecided ? undecided : matching;

  const sort = given.get("sort") ?? table.usualSort ?? "";
  const [sortColumn] = each(sort ? [sort.replace(/^-/, "")] : [], findColumn);
  const descending = sort.startsWith("-");

  const chosen = each(given.get("columns")?.split(",").filter(Boolean) ?? table.defaults, findColumn);
  const filtered = conditions.map(({ column }) => column).filter(({ id }) => !TOLD_BY_THE_CONTROLS.includes(id));
  const added = filtered.filter(({ id }) => !chosen.some((column) => column.id === id));
  const columns = new Map([table.columns.get("name"), ...added, ...chosen].map((column) => [column.id, column]));

  return {
    table, problems, where, conditions, matching, undecided, older, isAllOlder, showsUndecided, sortColumn, descending, filtered,
    columns: [...columns.values()],
    rows: sortColumn ? ordered(shown, sortColumn[table.view], descending) : shown,
    isUnderstood: understood.length === where.length,
    picked: [...new Set(given.getAll("pick").map(table.rowOf))].filter((row) => row !== undefined).slice(0, MOST_PICKED),
  };
}
