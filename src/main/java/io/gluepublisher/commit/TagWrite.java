package io.gluepublisher.commit;

import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.TableTags;

/** Adds tags to a table that otherwise stays as it is. */
public record TagWrite(TableTags tags) implements Operation.Commit {
  /**
   * The plan, with the tags that the table has yet to get.
   *
   * @param again adds them even if it has got them before
   */
  public static Operation.Plan addedTo(
      Operation.Plan plan, TableDefinition current, TableTags tags, boolean again) {
    boolean areMissing = tags.areMissingFrom(current);
    boolean areDue = areMissing || (again && !tags.isEmpty());
    Operation.Commit commit =
        plan.commit() instanceof TableWrite write
            ? write.tagging(tags, areDue)
            : areDue ? new TagWrite(tags) : null;
    return new Operation.Plan(
        areMissing ? plan.result().withChanges(tags.changes()) : plan.result(), commit);
  }
}
