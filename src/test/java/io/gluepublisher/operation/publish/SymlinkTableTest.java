package io.gluepublisher.operation.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.table.state.History;
import io.gluepublisher.table.state.PartitionWatermarks;
import io.gluepublisher.table.state.PublishedTable;
import io.gluepublisher.table.state.TableState;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SymlinkTableTest {
  private final PublisherFixture lake = new PublisherFixture();

  @BeforeEach
  void useSymlinks() {
    lake.environment.put("GLUE_PUBLISHER_TABLE_FORMAT", "symlink");
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/meta/");
  }

  @ParameterizedTest
  @CsvSource({
    "overwrite, tue/d=1/a",
    "overwrite_partitions, mon/d=2/a tue/d=1/a",
    "append, mon/d=1/a mon/d=2/a tue/d=1/a"
  })
  void eachModeShowsExactlyItsFiles(String mode, String expected) {
    lake.publish(lake.export("mon", "port.ships").files("d=1/a", "d=2/a"));
    lake.publish(
        lake.export("tue", "port.ships")
            .with("mode: '" + mode + "', files: ['d=1/a']")
            .files("d=1/a", "d=1/stray"));
    assertThat(
            String.join(" ", lake.visibleFiles("port.ships"))
                .replace("s3://lake/", "")
                .replace("port/ships/", ""))
        .isEqualTo(expected);
  }

  @Test
  void aListThatAnOlderStateKeptGoesWithTheUndoRecordOfTheNextChange() {
    lake.publish(lake.export("mon", "port.ships").files("a"));
    String kept = "s3://lake/meta/port/ships/" + "0".repeat(32) + "-00000000/";
    lake.s3.put(kept + "symlink.txt", "");
    PublishedTable table = lake.published("port.ships");
    TableState released =
        table.state().withWatermarks(PartitionWatermarks.NONE.withPreviousList(kept));
    lake.edit(
        "port.ships",
        input -> input.parameters(released.storedIn(table.definition()).parameters()));

    for (int night = 0; night <= History.MAX_UNDO_RECORDS; night++) {
      lake.publish(lake.export("night" + night, "port.ships").files("a"));
    }

    assertThat(lake.s3.uris(kept)).isEmpty();
    assertThat(lake.published("port.ships").state().watermarks().previousList()).isNull();
  }

  @Test
  void forceRepairsADeletedList() {
    String manifest = lake.export("mon", "port.ships").files("a").store();
    lake.publish(manifest);
    lake.s3.uris("s3://lake/meta/").stream()
        .filter(uri -> uri.endsWith("symlink.txt"))
        .forEach(lake.s3::remove);
    assertThat(lake.visibleFiles("port.ships")).isEmpty();
    lake.publish(manifest, "force: true");
    assertThat(lake.visibleFiles("port.ships")).containsExactly("s3://lake/mon/port/ships/a");
  }

  @Test
  void anAppendKeepsEarlierFilesWhenSomeoneHasEditedTheInputFormat() {
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/meta/");
    lake.publish(lake.export("mon", "fleet.vans").files("a"), "table_format: 'symlink'");
    var storage = lake.table("fleet.vans").storageDescriptor();
    lake.edit(
        "fleet.vans",
        table ->
            table.storageDescriptor(
                storage.toBuilder()
                    .inputFormat("org.apache.hadoop.mapred.TextInputFormat")
                    .build()));

    lake.publish(lake.export("tue", "fleet.vans").mode("append").files("b"));

    assertThat(lake.visibleFiles("fleet.vans"))
        .containsExactly("s3://lake/mon/fleet/vans/a", "s3://lake/tue/fleet/vans/b");
  }
}
