alter table stored_heldout_errors add column refitted_tree float; -- NULL until the study is made again
