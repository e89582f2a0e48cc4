-- version: 1
-- The squared error of a row of `normalise_fits` at two references of `level_reference_rows`.
create or replace macro score_fit(fit, opening, closing) as {
    'sse': squared_error(
        opening.value - fit.start_level, closing.value - fit.end_level,
        fit.n_frames, fit.start_frames, fit.end_frames, fit.sse, fit.start_residual, fit.end_residual
    ),
    'shares_start': opening.is_shared,
    'shares_end': closing.is_shared
}
