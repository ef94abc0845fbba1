// Reading and making the columns of a table.
/** @import { Cell, CloudInfo, Column, ColumnHead, Table, View } from "./types.js" */

/**
 * A column with a cell for each row, in each view.
 * @param {ColumnHead} head
 * @param {number[]} rows
 * @param {(row: number, view: View) => Cell} cell
 * @returns {Column}
 */
export function withCells(head, rows, cell) {
  return {
    ...head,
    corrected: rows.map((row) => cell(row, "corrected")),
    karpenter: rows.map((row) => cell(row, "karpenter")),
  };
}

/**
 * A column that every table has.
 * @param {Pick<Table, "columns">} table
 * @param {string} id
 */
export function columnOf({ columns }, id) {
  const column = columns.get(id);
  if (!column) throw new Error(`There is no column ${id}.`);
  return column;
}

/**
 * The one value of a cell, or undefined where it is absent or unknown.
 * @param {Table} table
 * @param {string} id
 * @param {number} row
 */
export function valueAt(table, id, row, view = table.view) {
  return columnOf(table, id)[view][row]?.[0];
}

/**
 * As `valueAt`, with NaN for no value, which passes no comparison.
 * @param {Table} table
 * @param {string} id
 * @param {number} row
 */
export function numberAt(table, id, row, view = table.view) {
  return Number(valueAt(table, id, row, view));
}

/**
 * @param {Pick<Table, "cloudInfo">} table
 * @param {string} cloud
 * @returns {CloudInfo}
 */
export function infoOf({ cloudInfo }, cloud) {
  const info = cloudInfo.get(cloud);
  if (!info) throw new Error(`There is no cloud ${cloud}.`);
  return info;
}

/**
 * False only for a type that is known not to be launched.
 * @param {Table} table
 * @param {number} row
 * @param {View} view
 */
export function mayLaunch(table, row, view) {
  return valueAt(table, "launchable", row, view) !== "false";
}
