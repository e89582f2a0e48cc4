-- version: 1
-- A fit's exact squared error when its levels move by `start_shift` and `end_shift`; the other arguments are columns
-- of `normalised_fits`. With a ramp of d frame steps, the weights' products w(1 - w) sum to (d - 1 / d) / 6.
create or replace macro squared_error(
    start_shift, end_shift, n_frames, start_frames, end_frames, sse, start_residual, end_residual
) as
sse
+ start_shift * (start_shift * (n_frames + start_frames - end_frames) * 0.5 - 2 * start_residual)
+ end_shift * (end_shift * (n_frames - start_frames + end_frames) * 0.5 - 2 * end_residual)
- (start_shift - end_shift) * (start_shift - end_shift)
* ((n_frames - start_frames - end_frames + 1) - 1 / (n_frames - start_frames - end_frames + 1)) / 6
