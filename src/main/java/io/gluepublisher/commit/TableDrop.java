package io.gluepublisher.commit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gluepublisher.aws.ServiceCaller;
import io.gluepublisher.aws.Services;
import io.gluepublisher.aws.glue.GlueDeletes;
import io.gluepublisher.aws.glue.GlueTables;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.Upload;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.state.PublishedTable;
import io.gluepublisher.table.state.StateCodec;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Drops one table under its lease.
 *
 * @param note where {@code rest} is stored meanwhile; null if there is no place for it
 */
public record TableDrop(PublishedTable table, PendingDrop rest, @Nullable S3Uri note)
    implements Operation.Commit {
  void run(Services aws, TableLease lease) {
    lease.replace(table.table(), lease.leased(table.definition(), table.state()), false);
    withNote(uri -> aws.storage().write(new Upload(uri, StateCodec.write(rest).getBytes(UTF_8))));
    boolean isGone = false;
    try {
      new GlueDeletes(aws.glue())
          .deleteTable(table.name(), new WhileUnchanged(lease, table.definition()));
      isGone = true;
    } catch (CommitConflictException e) {
      // An attempt whose reply was lost may have dropped it.
      if (new GlueTables(aws.glue()).get(table.name()).isPresent()) {
        throw e;
      }
      isGone = true;
    } finally {
      lease.afterDrop(isGone);
      if (!isGone && !lease.isInDoubt()) {
        withNote(uri -> aws.storage().delete(List.of(uri)));
      }
    }
  }

  private void withNote(Consumer<S3Uri> call) {
    try {
      Optional.ofNullable(note).ifPresent(call);
    } catch (ExportRejectedException e) {
      // A Hive table needs no right to metadata_location.
    }
  }

  /** Checks before each attempt, so that a retry never drops a table that was recreated. */
  private record WhileUnchanged(TableLease lease, TableDefinition judged)
      implements ServiceCaller.Permit {
    @Override
    public Instant renewIfNeeded() {
      // An engine commits to an Iceberg table whatever its lease.
      if (!withoutState(lease.reread().definition()).equals(withoutState(judged))) {
        throw new CommitConflictException();
      }
      return lease.renewIfNeeded();
    }

    private static Map<String, String> withoutState(TableDefinition table) {
      return table.withParameters(all -> all.remove(StateCodec.STATE)).parameters();
    }

    @Override
    public void onNoReply() {
      lease.onNoReply();
    }

    @Override
    public void onServerError() {
      lease.onServerError();
    }
  }
}
