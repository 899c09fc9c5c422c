import { expect, it } from 'vitest';
import { roleOf } from './roles';

it.each([
  [
    'loss',
    'train/loss,lm loss,Loss/train,trainLoss,loss_metrics/global_avg_loss,train_loss_step,train/nll,loss/batch,loss_per_step',
  ],
  ['held-out loss', 'val_loss,eval/loss,lm loss validation,Loss/test,valid/ppl'],
  ['contested', 'Loss/G,errD,lossD,d_loss,losses/value_loss,charts/episodic_return,rollout/ep_rew_mean'],
  ['throughput', 'throughput(tps),train_inner/wps,perf/samples_per_sec,tokens/s,charts/SPS,global_step/sec,mfu(%)'],
  ['time', 'iteration-time,ms_per_batch,fwd_bwd_s,compute_ms,time_metrics/end_to_end(s),time/loss,sec_per_step,dt'],
  ['wait', 'sync_time,allreduce_ms,time/wait'],
  ['memory', 'memory/max_reserved(GiB),mem-gb,sys/rss,gpuMemMB,cuda/allocated'],
  ['workload', 'batch-size,train/bsz,seq_len,tokens_per_step'],
  ['rate', 'lr-AdamW,train/learning_rate'],
  ['gradient', 'grad-norm,train_inner/gnorm'],
  ['counter', 'train/epoch,consumed_samples,tokens_seen'],
  ['other', 'loss-scale,eval/samples_per_second,val/acc,memory/num_ooms,Norm/weights,train/rewards/accuracies'],
  ['unknown', 'm0,D_x,verlust'],
])('knows %s by its names', (role, tags) => {
  expect(tags.split(',').filter((tag) => roleOf(tag) !== role)).toEqual([]);
});
