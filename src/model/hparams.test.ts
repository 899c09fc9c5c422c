import { describe, expect, it } from 'vitest';
import { summaryRecord } from '../format/encode/events';
import { textValue } from '../format/encode/kinds';
import { joinBytes } from '../format/bytes';
import { hparamsInPath } from './hparams';
import { namingSettingsOf } from './setting-roles';
import { modelOf } from './testing/model-of';

function settingsOf(...texts: [tag: string, text: string][]): object {
  const log = joinBytes(texts.map(([tag, text]) => summaryRecord(1, 0, [textValue(`${tag}/text_summary`, text)])));
  const [{ hparams }] = modelOf({ 'bs=8/tfevents': log }).catalog.runs;
  return Object.fromEntries(hparams.map(({ name, value }) => [name, value]));
}

describe('settings in texts', () => {
  it('come from the JSON of Hugging Face', () => {
    expect(
      settingsOf(['args', '{"lr": 1e-4, "fsdp": {"xla": false}, "to": ["tb"]}'], ['model_config', '{"layers": 2}']),
    ).toEqual({ bs: 8, lr: 1e-4, 'fsdp/xla': false, to: '["tb"]', 'model_config/layers': 2 });
  });

  it('come from the table of CleanRL, and from its first only', () => {
    const table = '|param|value|\n|-|-|\n|env_id|CartPole-v1|\n|lr|2.5e-04|\n|cuda|True|';
    expect(settingsOf(['hyperparameters', table], ['hyperparameters', 'a: 1\nb: 2'])).toEqual({
      bs: 8,
      env_id: 'CartPole-v1',
      lr: 2.5e-4,
      cuda: true,
    });
  });

  it('come from Megatron’s text for each argument, but not from samples or notes', () => {
    const lines = (text: string): [string, string][] => Array.from({ length: 12 }, (_, at) => [`name_${at}`, text]);
    expect(settingsOf(...lines('24'), ['optimizer', 'adam'])).toMatchObject({ name_11: 24, optimizer: 'adam' });
    expect(settingsOf(...lines('Once upon a time'))).toEqual({ bs: 8 });
    expect(settingsOf(['answer', '42'], ['config', '{"cut'], ['sample', '{"a": 1}'])).toEqual({ bs: 8 });
  });
});

it('knows the settings that only name a run', () => {
  const naming = ['output_dir', 'run_name', 'trainer/default_root_dir', 'slurm_job_id', 'save', 'note'];
  const real = ['data_dir', 'model_name_or_path', 'env_id', 'lora_rank', 'lora/rank', 'save_steps', 'dropout_path'];
  const runs = [1, 2, 3].map((day) => ({
    hparams: [...naming, ...real].map((name) => ({ name, value: name === 'note' ? `at 2025-01-0${day}` : day })),
  }));
  expect([...namingSettingsOf(runs)]).toEqual(naming);
});

it('keeps as text a hash that only looks like a huge number', () => {
  expect(hparamsInPath('commit=12e4567')).toEqual([{ name: 'commit', value: '12e4567' }]);
});
