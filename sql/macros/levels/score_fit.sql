-- version: 1
-- The squared error of a row of `normalise_fits` at two references.
create or replace macro score_fit(fit, start_reference, end_reference) as
squared_error(
    start_reference - fit.start_level, end_reference - fit.end_level,
    fit.n_frames, fit.start_frames, fit.end_frames, fit.sse, fit.start_residual, fit.end_residual
)
