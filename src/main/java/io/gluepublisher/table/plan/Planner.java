package io.gluepublisher.table.plan;

import static java.util.Objects.requireNonNull;

import io.gluepublisher.config.RouteArea;
import io.gluepublisher.config.Settings;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.scan.PartitionSummary;
import io.gluepublisher.schema.TableFormat;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.schema.rules.Rule;
import io.gluepublisher.source.export.SourceTable;
import io.gluepublisher.table.state.PartitionWatermarks;
import io.gluepublisher.table.state.TableOrder;
import io.gluepublisher.table.state.TableOwner;
import io.gluepublisher.table.state.TableState;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides what an export changes in a table. It is a function of its arguments and does no I/O. */
public final class Planner {
  private Planner() {}

  /** Empty if the export is stale, because newer ones have replaced all of its partitions. */
  public static Optional<ExportPlan> plan(
      TableRequest request,
      TableFormat format,
      CurrentTable current,
      PartitionedScan export,
      Findings findings) {
    List<OrderedPartition> partitions = partitionChanges(request, current, export);
    List<OrderedPartition> adding =
        partitions.stream().filter(OrderedPartition::addsFiles).toList();
    if (adding.isEmpty()
        && !export.partitions().isEmpty()
        && !request.isOverwrite()
        && !current.order().isUnfinished(request.export())) {
      return Optional.empty();
    }
    Optional<PublishException> fault =
        PartitionSummary.worst(
            adding.stream().map(change -> requireNonNull(change.exported()).summary().fault()));
    if (fault.isPresent()) {
      throw fault.get();
    }

    Gates.requireExpectedRows(request, export.scan());
    export
        .scan()
        .files()
        .filter(file -> file.key().contains("#") || file.key().contains("?"))
        .forEach(file -> findings.add(Rule.RESERVED_CHARACTER_IN_PATH, file));
    boolean touchesRows =
        !export.partitions().isEmpty() && (current.exists() || !export.scan().isEmpty());
    boolean creates = !current.exists() || current.order().isCreating(request.export());
    TableOrder order =
        current
            .order()
            .under(request.settingsDigest())
            .begin(request.export(), request.mode(), touchesRows, creates, request.isStreamed());
    ColumnPlan columns = new ColumnPlanner(request, format, current, export, findings).plan(order);
    TableState state =
        new TableState(
            format,
            new TableOwner(source(request, current), route(request.settings())),
            order,
            columns.state(),
            null,
            request.table().listingHash().orElse(null),
            null);
    return Optional.of(
        new ExportPlan(request, format, current, export, partitions, columns, state));
  }

  /** The export's own partitions and then those of the table that it removes. */
  private static List<OrderedPartition> partitionChanges(
      TableRequest request, CurrentTable current, PartitionedScan export) {
    Map<List<String>, @Nullable ExportPartition> affected = new LinkedHashMap<>();
    export.partitions().forEach(partition -> affected.put(partition.canonicalValues(), partition));
    if (request.isOverwrite()) {
      current.watermarks().keySet().forEach(values -> affected.putIfAbsent(values, null));
    }
    request.alsoReplaced().forEach(values -> affected.putIfAbsent(values, null));
    List<OrderedPartition> changes = new ArrayList<>();
    affected.forEach(
        (values, exported) -> {
          PartitionWatermarks stored =
              current.watermarks().getOrDefault(values, PartitionWatermarks.NONE);
          changes.add(new OrderedPartition(values, exported, current.ordering(request, stored)));
        });
    return changes;
  }

  private static TableOwner.@Nullable RouteName route(Settings settings) {
    RouteArea route = settings.route();
    return route == null
        ? null
        : new TableOwner.RouteName(requireNonNull(settings.config()), route.name());
  }

  /** An export that names no source, or no source database, keeps the one in the table's state. */
  private static SourceTable source(TableRequest request, CurrentTable current) {
    SourceTable given = request.table().source();
    SourceTable known = current.state().source();
    return request.isFromCatalog()
            || (given.database() == null && given.isSameAs(known) && !request.settings().reset())
        ? known
        : given;
  }
}
