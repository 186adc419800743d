/**
 * The transaction that every change to a table goes through. Glue has a conditional write for
 * tables and none for partitions, so a run:
 *
 * <ol>
 *   <li>reads the table, and plans;
 *   <li>takes the lease with a conditional write, which also stores the new definition, the export
 *       as unfinished, and its undo record, so that any later run can finish or reverse the work;
 *   <li>writes the partitions;
 *   <li>commits with a conditional write, which releases the lease.
 * </ol>
 *
 * <p>A plan that changes no partition or index is one conditional write. After a write that
 * conflicts or gets no answer, the run looks for its commit's id in the table's history. Metadata
 * in S3 is never edited: a change uploads new objects, and the write to Glue switches to them.
 */
@NullMarked
package io.gluepublisher.commit;

import org.jspecify.annotations.NullMarked;
