-- version: 3
-- key: origin, utterance, arc
-- One row for each arc of a word graph, from the latest `experiment digits` or an imported lattice. A graph leads
-- from node 0 to its highest node. Scores are natural logs, and higher is better.
-- origin: `uniphone`, `triphone` or `adapted`, the models that wrote the graph; or `imported`.
-- utterance: The utterance's name.
-- arc: The arc's number in its graph, from 0.
-- source_node: The node that it leaves.
-- target_node: The node that it enters.
-- word: The word; NULL for silence and empty arcs.
-- start_time: Start, in seconds from the start of the utterance.
-- end_time: End, in seconds from the start of the utterance.
-- acoustic: The HMM's log likelihood.
-- language: What the first pass's grammar and insertion penalty added.
-- rescored: The arc's whole score in the system `posterior`; NULL where imported.
select
    origin,
    utterance,
    arc,
    source_node,
    target_node,
    word,
    seconds(start_tick) as start_time,
    seconds(end_tick) as end_time,
    acoustic,
    language,
    rescored,
    origin != 'imported' and (select is_stale from result_status where result = 'digits') as is_stale
from stored_word_graph_arcs
