package io.gluepublisher.commit;

import io.gluepublisher.report.TableResult;
import io.gluepublisher.table.CatalogTable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides what becomes of one table. It only plans: {@link TableTransaction} does the writing, and
 * asks again after a conflict.
 */
public interface Operation {
  /**
   * The result, if the catalog alone shows that there is nothing to do. Such a run waits for no
   * lease.
   */
  default Optional<TableResult> settle(@Nullable CatalogTable table) {
    return Optional.empty();
  }

  Plan plan(@Nullable CatalogTable table);

  /**
   * One attempt's plan.
   *
   * @param commit null if nothing is to change
   * @param isPreliminary it only finishes another run's work, so the operation plans again
   *     afterwards
   */
  record Plan(TableResult result, @Nullable Commit commit, boolean isPreliminary) {
    public Plan(TableResult result, @Nullable Commit commit) {
      this(result, commit, false);
    }

    public Plan asPreliminary() {
      return new Plan(result, commit, true);
    }
  }

  /** What is written. */
  sealed interface Commit permits TableWrite, TableDrop, TagWrite {}
}
