// A Load node marks an unfinished load. Its property `pending` lists organisms.

// name: mark_unfinished
CREATE (:Load {kind: $kind, pending: $pending})

// name: mark_loaded
// Strikes $organisms off each unfinished load of this kind, and deletes a Load that has none left.
MATCH (mark:Load {kind: $kind})
SET mark.pending = [organism IN mark.pending WHERE NOT organism IN $organisms]
WITH mark WHERE mark.pending = [] DELETE mark

// name: unfinished
MATCH (mark:Load) RETURN mark.kind, mark.pending

// name: delete_marks
MATCH (mark:Load) DELETE mark RETURN count(*)
