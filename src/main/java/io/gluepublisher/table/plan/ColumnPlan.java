package io.gluepublisher.table.plan;

import io.gluepublisher.schema.Change;
import io.gluepublisher.schema.Type.Struct;
import io.gluepublisher.table.state.ColumnState;
import java.util.List;

/**
 * The table's columns after an export.
 *
 * @param table with exact types, and without the keys
 * @param export the columns that the export itself has
 * @param changes what readers of an existing table will notice, the keys included
 */
public record ColumnPlan(Struct table, Struct export, List<Change> changes, ColumnState state) {}
