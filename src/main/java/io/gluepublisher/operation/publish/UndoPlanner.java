package io.gluepublisher.operation.publish;

import io.gluepublisher.commit.HistoryChange;
import io.gluepublisher.commit.TableWrite;
import io.gluepublisher.commit.UndoStore;
import io.gluepublisher.common.Lists;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.report.Outcome;
import io.gluepublisher.report.TableResult;
import io.gluepublisher.schema.Type;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.schema.rules.Rule;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.table.CatalogIndex;
import io.gluepublisher.table.GlueLimits;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.ExportPlan;
import io.gluepublisher.table.state.DefinitionPatch;
import io.gluepublisher.table.state.History;
import io.gluepublisher.table.state.HistoryEntry;
import io.gluepublisher.table.state.HistoryEntry.Status;
import io.gluepublisher.table.state.HistoryEntry.Trait;
import io.gluepublisher.table.state.HistoryEntry.Undo;
import io.gluepublisher.table.state.StateCodec;
import io.gluepublisher.table.state.UndoRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Adds a publish to the table's history, with the record that undoes it. A write that is no new
 * export, such as a retry or a repair, joins the record of the last entry. So undoing the records,
 * last first, passes through every state that the table has had.
 */
record UndoPlanner(UndoStore store, ExportPlan plan, TableWrite write, @Nullable String caller) {
  /** The room for one entry's changes, in characters. */
  private static final int MAX_CHANGES = 400;

  HistoryChange adding(TableResult result, Instant now) {
    CurrentTable current = plan.current();
    Export export = plan.request().export();
    History before = write.history().before();
    // The plan's own state has the setting reset applied.
    boolean isRetry =
        StateCodec.tableState(current.definition().parameters())
            .filter(state -> state.order().isUnfinished(export))
            .isPresent();
    OptionalInt abandoned = before.rollingBack();
    OptionalInt last = before.last(entry -> entry.status() != Status.ROLLED_BACK);
    boolean isNewEntry =
        isRetry
            ? !current.definition().parameters().containsKey(StateCodec.HISTORY)
            : result.outcome().isChange() && !current.isReplay();
    // Only an overwrite knows all that the table uses, so it is the one to drop an abandoned
    // rollback's record.
    History history =
        abandoned.isEmpty()
            ? before
            : before.with(abandoned.getAsInt(), entry -> entry.with(Status.ROLLED_BACK, null));
    int position = before.entries().size();
    UndoRecord record;
    if (last.isEmpty() || isNewEntry || abandoned.isPresent()) {
      history = history.plus(entryOf(result, now));
      // Nothing can go back to a table that was half changed.
      record =
          !current.isOurs() || isRetry || abandoned.isPresent()
              ? UndoRecord.retaining(released())
              : newRecord();
    } else {
      position = last.getAsInt();
      HistoryEntry entry = before.entries().get(position);
      record = joined(entry.undo());
      // A marker that is stored again over the same files is the one that a rollback must keep out.
      if (plan.hasSameListing() && entry.export().manifest().equals(export.uri().toString())) {
        HistoryEntry.Source source = HistoryEntry.Source.of(export, plan.request().mode());
        history = history.with(position, same -> same.withExport(source));
      }
    }
    // Other exports may have come between this one's attempts, and may list the same files.
    History after =
        isRetry && !write.staged().export().isSeparable() ? history.inseparable() : history;
    int at = position;
    Function<@Nullable Undo, History> withRecord =
        undo -> after.with(at, entry -> entry.with(entry.status(), undo));
    return new HistoryChange(before, record, withRecord, withRecord, this::warningOf);
  }

  /**
   * A stream's commits share one entry, and cannot be undone. Its record only keeps what running
   * queries may need.
   */
  HistoryChange streaming(TableResult result, Instant now) {
    History before = write.history().before();
    HistoryEntry own = entryOf(result, now);
    History begun =
        before
                .lastEntry(entry -> true)
                .filter(entry -> entry.has(Trait.STREAMED) && !entry.isRolledBack())
                .isPresent()
            ? before.with(before.entries().size() - 1, own::continuing)
            : before.plus(own);
    int at = begun.entries().size() - 1;
    if (released().isEmpty()) {
      return new HistoryChange(before, null, undo -> begun, undo -> begun, this::warningOf);
    }
    return new HistoryChange(
        before,
        recordOf(begun.entries().get(at).undo()).releasing(released()),
        undo -> begun,
        undo -> begun.with(at, entry -> entry.with(entry.status(), undo)),
        this::warningOf);
  }

  /** If it cannot be read, the history ends there, which stops no publish. */
  private UndoRecord recordOf(@Nullable Undo undo) {
    try {
      return store.read(undo).orElse(UndoRecord.retaining(List.of()));
    } catch (ExportRejectedException e) {
      return UndoRecord.retaining(List.of());
    }
  }

  private List<String> warningOf(PublishException refusal) {
    Findings findings = new Findings();
    findings.add(Rule.UNDO_NOT_KEPT, plan.request().name(), String.valueOf(refusal.getMessage()));
    return findings.texts(plan.settings().rules());
  }

  private HistoryEntry entryOf(TableResult result, Instant now) {
    TableRequest request = plan.request();
    List<Trait> traits = new ArrayList<>();
    if (!plan.current().isOurs() || result.outcome() == Outcome.CREATED) {
      traits.addAll(request.isDated() ? List.of(Trait.FIRST, Trait.DATED) : List.of(Trait.FIRST));
    }
    if (write.staged().export().isSeparable()
        && !request.export().isByHand()
        && !request.settings().reset()) {
      traits.add(Trait.SEPARABLE);
    }
    if (request.isStreamed()) {
      traits.add(Trait.STREAMED);
    }
    return new HistoryEntry(
        HistoryEntry.Source.of(request.export(), request.mode()),
        now,
        caller,
        request.isStreamed() ? result.changes().rows().after() : result.rows(),
        shortened(result.changeTexts()),
        Status.PUBLISHED,
        traits,
        null,
        null);
  }

  private static List<String> shortened(List<String> changes) {
    List<String> kept = new ArrayList<>();
    int room = MAX_CHANGES;
    for (String change : changes) {
      if (room <= 0) {
        kept.add("and " + (changes.size() - kept.size()) + " more");
        break;
      }
      kept.add(GlueLimits.truncate(change, MAX_CHANGES / 2));
      room -= change.length();
    }
    return kept;
  }

  private UndoRecord newRecord() {
    Type.Struct table = plan.columns().table();
    UndoRecord.Columns columns =
        new UndoRecord.Columns(
            namesNotIn(plan.current().columns(), table),
            namesNotIn(plan.columns().export(), table));
    return new UndoRecord(
        patchTo(plan.current().definition()),
        write.staged().export().previous(),
        write.indexes().creates(),
        write.indexes().deletes(),
        columns,
        released(),
        List.of());
  }

  private static List<String> namesNotIn(Type.Struct other, Type.Struct table) {
    return Lists.without(table.names(), Set.copyOf(other.names())::contains);
  }

  private UndoRecord joined(@Nullable Undo undo) {
    UndoRecord earlier = recordOf(undo);
    // The table may still use what an uncommitted write meant to retain, so that is never deleted.
    List<String> retained =
        Lists.concat(undo == null || undo.isPending() ? List.of() : earlier.retained(), released());
    if (earlier.definition() == null) {
      return UndoRecord.retaining(retained);
    }
    List<CatalogIndex> created = earlier.createdIndexes();
    List<CatalogIndex> deleted = Lists.without(write.indexes().deletes(), created::contains);
    return new UndoRecord(
        patchTo(earlier.definition().applyTo(plan.current().definition())),
        earlier.rows().then(write.staged().export().previous()),
        Lists.union(created, write.indexes().creates()),
        Lists.union(earlier.deletedIndexes(), deleted),
        earlier.columns(),
        retained,
        List.of());
  }

  private DefinitionPatch patchTo(TableDefinition earlier) {
    TableDefinition begun = write.begun();
    return DefinitionPatch.between(
        earlier,
        List.of(
            plan.current().definition(), write.state().storedIn(begun), write.committed(begun)));
  }

  private List<String> released() {
    return write.staged().metadata().released().stream().map(S3Uri::toString).toList();
  }
}
