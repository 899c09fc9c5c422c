import { parseJson } from '../bytes';
import type { HparamValue } from './summary';

// Reads hyperparameters out of logged text. Trainers log them in one of two ways:
//
//   a document under one tag    config: {"lr": 0.001, "model": {"dim": 512}}    gives lr and model/dim
//   a line under a tag each     lr: 0.001                                       gives lr

export type SettingValues = [name: string, value: HparamValue][];

/** What the first text of a tag gives, if it is read as settings. */
export interface SettingText {
  tag: string;
  step: number;
  byteOffset: number;
  /** Set for a single line. That counts as a setting only if its file has many, which `model/hparams.ts` decides. */
  isLine: boolean;
  values: SettingValues;
}

export const MAX_SETTINGS_BYTES = 2 ** 20;
const MAX_VALUES = 2000;
const MAX_DEPTH = 8;
const MAX_VALUE_LENGTH = 1000;

const SETTINGS_WORDS =
  'args|arguments|cfg|config|configs|configuration|flags|h(yper)?[-_ ]?param(eter)?s?|opts|options|param(eter)?s|settings';
const ENDS_IN_SETTINGS_WORD = new RegExp(`(^|[-_/ ])(${SETTINGS_WORDS})$`, 'i');
const IS_SETTINGS_WORD = new RegExp(`^(${SETTINGS_WORDS})$`, 'i');
const IDENTIFIER = /^[a-z_]\w*$/i;
const NUMBER = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
const ASSIGNMENT = /^([a-z_][\w./-]*) ?[:=] *(\S.*)$/i;

export function settingsInText(
  rawTag: string,
  { shape, cells }: { shape: number[]; cells: string[] },
): Pick<SettingText, 'isLine' | 'values'> | undefined {
  const [tag, text = ''] = [rawTag.replace(/\/text_summary$/, ''), cells[0]];
  if (ENDS_IN_SETTINGS_WORD.test(tag) && text.length <= MAX_SETTINGS_BYTES) {
    const isTable = shape.length === 2 && shape[1] === 2;
    const rows = (): string[][] => cells.flatMap((cell, at) => (at % 2 ? [[cells[at - 1], cell]] : []));
    const values = isTable ? valuesInRows(rows()) : cells.length === 1 ? valuesInDocument(text) : [];
    const prefix = IS_SETTINGS_WORD.test(tag) ? '' : `${tag}/`;
    if (values.length > 0) return { isLine: false, values: values.map(([name, value]) => [prefix + name, value]) };
  }
  const isLine = cells.length === 1 && IDENTIFIER.test(tag) && text.length <= MAX_VALUE_LENGTH && !text.includes('\n');
  return isLine ? { isLine, values: [[tag, literalOf(text)]] } : undefined;
}

/** JSON, a Markdown table of two columns, or a `name: value` on every line. */
function valuesInDocument(whole: string): SettingValues {
  const text = whole
    .trim()
    .replace(/^(```\w*|<pre>)|(```|<\/pre>)$/g, '')
    .trim();
  if (text.startsWith('{')) return flatSettings(parseJson(text));
  const lines = text.split('\n').flatMap((line) => line.trimEnd() || []);
  const rule = lines.findIndex((line) => /^[-|: ]+$/.test(line) && line.includes('|'));
  if (rule > 0) {
    const rows = lines.slice(rule + 1).map((line) => line.replace(/^\||\|$/g, '').split('|'));
    return lines[rule].split('|').filter((cell) => cell.includes('-')).length === 2
      ? valuesInRows(rows.map(([name, ...rest]) => [name, rest.join('|')]))
      : [];
  }
  const assignments = lines.map((line) => ASSIGNMENT.exec(line)?.slice(1));
  return lines.length > 1 && assignments.every((each) => each !== undefined) ? valuesInRows(assignments) : [];
}

function valuesInRows(rows: string[][]): SettingValues {
  const plain = (cell: string): string => cell.trim().replace(/^(\*\*|`)(.*)\1$/, '$2');
  return rows
    .slice(0, MAX_VALUES)
    .flatMap(([name, value]): SettingValues => (plain(name) ? [[plain(name), literalOf(plain(value))]] : []));
}

/** Reads back a boolean or a number as Python prints it. Anything else stays text. */
function literalOf(text: string): HparamValue {
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  return NUMBER.test(text) && Number.isFinite(Number(text)) ? Number(text) : text.slice(0, MAX_VALUE_LENGTH);
}

const isMapping = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;

/** Flattens a document. Nested keys are joined by a slash, as Lightning joins them, and lists and NaN become text. */
export function flatSettings(document: unknown): SettingValues {
  const values: SettingValues = [];
  const add = (mapping: object, prefix: string, depth: number): void => {
    for (const [key, value] of Object.entries(mapping)) {
      if (values.length >= MAX_VALUES) return;
      if (isMapping(value) && depth < MAX_DEPTH) add(value, `${prefix}${key}/`, depth + 1);
      else values.push([prefix + key, hparamValueOf(value)]);
    }
  };
  if (isMapping(document)) add(document, '', 0);
  return values;
}

function hparamValueOf(value: unknown): HparamValue {
  if (typeof value === 'boolean' || Number.isFinite(value)) return value as boolean | number;
  return (typeof value === 'object' ? JSON.stringify(value) : String(value)).slice(0, MAX_VALUE_LENGTH);
}
