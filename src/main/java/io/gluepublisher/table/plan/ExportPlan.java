package io.gluepublisher.table.plan;

import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.config.Settings;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.scan.TableScan;
import io.gluepublisher.schema.Change;
import io.gluepublisher.schema.Field;
import io.gluepublisher.schema.SchemaDiff;
import io.gluepublisher.schema.TableFormat;
import io.gluepublisher.schema.Type;
import io.gluepublisher.table.CatalogColumn;
import io.gluepublisher.table.state.FileDigest;
import io.gluepublisher.table.state.TableOrder;
import io.gluepublisher.table.state.TableState;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The changes that one export makes to one table, whatever its format stores for them.
 *
 * @param state with this export begun but not finished
 */
public record ExportPlan(
    TableRequest request,
    TableFormat format,
    CurrentTable current,
    PartitionedScan export,
    List<OrderedPartition> partitions,
    ColumnPlan columns,
    TableState state)
    implements TableChange.Rows {
  public TableScan scan() {
    return export.scan();
  }

  public Settings settings() {
    return request.settings();
  }

  /** The changes to the table's definition, apart from its indexes. */
  public List<Change> changes() {
    List<Change> changes = new ArrayList<>();
    if (!current.exists()) {
      changes.addAll(SchemaDiff.between(Type.Struct.EMPTY, columns.table()));
      for (Field key : export.keys().fields()) {
        changes.add(new Change(Change.Kind.ADDED, "partition key " + key));
      }
    } else if (!current.isOurs()) {
      changes.add(new Change(Change.Kind.TAKEN_OVER, "the table over from another tool"));
    }
    changes.addAll(columns.changes());
    if (current.exists() && format != current.format()) {
      changes.add(Change.of("format", current.format(), format));
    }
    return changes;
  }

  /** Whether a newer export has changed the table. */
  public boolean isLate() {
    return current.isNewerThan(request);
  }

  public boolean keepsOldRows() {
    return current.keepsRowsAfter(request);
  }

  /** Whether newer exports have replaced all of this one's partitions. */
  public boolean isSuperseded() {
    return !export.partitions().isEmpty()
        && partitions.stream().noneMatch(OrderedPartition::addsFiles);
  }

  /** Whether this export is, or may be, published already. */
  public boolean mayBeReplay() {
    return current.isReplay() || current.order().mayHaveForgotten(request.export(), request.mode());
  }

  /** False for a replay and for the finishing of an unfinished export, which no gate refuses. */
  boolean isRefusable() {
    return request.isStreamed()
        || (!current.isReplay() && !current.order().isUnfinished(request.export()));
  }

  /** Whether it commits what an earlier run began. */
  public boolean finishesWork() {
    return current.order().isUnfinished(request.export())
        || (request.isStreamed()
            && current.order().unfinished().stream().anyMatch(TableOrder.Unfinished::streamed));
  }

  /**
   * Whether a folder's new digest is by itself a reason to write. A replay finds later exports'
   * files in its folder, and a table that has none gets one with new files.
   */
  public boolean mustStoreDigest(@Nullable FileDigest stored, @Nullable FileDigest found) {
    return !Objects.equals(stored, found)
        && (stored == null
            ? !mayBeReplay() && !hasSameListing()
            : request.export().isByHand() || !mayBeReplay());
  }

  /** Whether this is a folder whose listing is the one that the table was last published from. */
  public boolean hasSameListing() {
    return state.listing() != null && state.listing().equals(current.state().listing());
  }

  /** Whether the table has keys in Glue, and will have others or none. */
  public boolean replacesGlueKeys() {
    return !current.definition().keys().isEmpty() && !current.definition().hasKeys(glueKeys());
  }

  public List<CatalogColumn> glueKeys() {
    return format.hasGluePartitions() ? CatalogColumn.of(export.keys()) : List.of();
  }

  /** The export's commonest codec. A late export, or a partial one with none, keeps the table's. */
  public String codec() {
    String before = current.definition().parameters().get(TableParameters.COMPRESSION);
    String own = export.scan().codec();
    boolean keeps = isLate() || (own == null && !request.isOverwrite());
    return keeps && before != null ? before : requireNonNullElse(own, "none");
  }
}
