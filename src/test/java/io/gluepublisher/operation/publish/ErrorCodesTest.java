package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ErrorAssertions.assertRetryLater;
import static io.gluepublisher.fixtures.ExportWriter.ids;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.ParquetFooters;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.fixtures.SdkExceptions;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.glue.model.Table;

/** The error code of each failure, and whether it is retryable. */
class ErrorCodesTest {
  private final PublisherFixture lake = new PublisherFixture();

  static Stream<Named<byte[]>> brokenFiles() {
    byte[] whole = ids(1);
    byte[] overlong = whole.clone();
    overlong[whole.length - 6] = 1;
    byte[] scrambled = whole.clone();
    Arrays.fill(scrambled, 4, whole.length - 8, (byte) 0xff);
    return Stream.of(
        Named.of("text", "id,name\n1,Vega\n".getBytes(UTF_8)),
        Named.of("only the magic", "PAR1".getBytes(UTF_8)),
        Named.of("cut short", Arrays.copyOf(whole, whole.length - 3)),
        Named.of("a footer longer than its file", overlong),
        Named.of("a scrambled footer", scrambled));
  }

  @ParameterizedTest
  @MethodSource("brokenFiles")
  void aBrokenFileLeavesItsTableAloneAndTheOthersArePublished(byte[] broken) {
    lake.publish(lake.export("mon", "port.ships").files("a"));
    Table before = lake.table("port.ships");
    String next =
        lake.export("tue")
            .table("port", "ships")
            .files("a")
            .file("b.parquet", broken)
            .table("port", "cranes")
            .files("a")
            .store();

    assertRejected(
        () -> lake.publish(next), "FILE_NOT_PARQUET", "s3://lake/tue/port/ships/b.parquet");

    assertThat(lake.table("port.ships")).isEqualTo(before);
    assertThat(lake.glue.tableNames()).contains("port.cranes");
  }

  @Test
  void aMissingFileIsRetryableOnlyDuringTheGracePeriod() {
    String manifest =
        lake.export("mon", "port.ships").with("files: ['a', 'late']").files("a").store();

    lake.clock.sleep(Duration.ofMinutes(13));
    assertRetryLater(() -> lake.publish(manifest), "FILE_MISSING", "ships/late");
    lake.clock.sleep(Duration.ofMinutes(2));
    assertRejected(() -> lake.publish(manifest), "FILE_MISSING", "ships/late");
    assertThat(lake.calls.writes()).isEmpty();
  }

  @Test
  void oneRetryableErrorOutranksARejection() {
    String manifest =
        lake.export("mon")
            .table("port", "ships")
            .file("a.parquet", new byte[20])
            .table("port", "cranes")
            .store();

    assertRetryLater(
        () -> lake.publish(manifest),
        "FILE_MISSING",
        "port.cranes",
        "FILE_NOT_PARQUET",
        "port.ships");
  }

  @Test
  void anUnlistedFileInTheFolderIsAStray() {
    String manifest =
        lake.export("mon", "port.ships").with("files: ['a']").files("a", "leftover").store();

    assertRejected(() -> lake.publish(manifest), "STRAY_FILES", "ships/leftover");
    assertThat(lake.calls.writes()).isEmpty();
  }

  @Test
  void filesThatDisagreeAreBothNamed() {
    String manifest =
        lake.export("mon", "port.ships")
            .file("one", ids(1))
            .file("two", ParquetFooters.file(1, ParquetFooters.string("id")))
            .store();

    assertRejected(
        () -> lake.publish(manifest),
        "SCHEMA_CONFLICT",
        "bigint",
        "string",
        "ships/one",
        "ships/two");
    assertThat(lake.calls.writes()).isEmpty();
  }

  @Test
  void aNameTooLongForGlueIsALimit() {
    String manifest =
        lake.export("mon")
            .table("port", "t".repeat(256))
            .files("a")
            .table("port", "ships")
            .files("a")
            .store();

    assertRejected(() -> lake.publish(manifest), "LIMIT_EXCEEDED", "255");
    assertThat(lake.glue.tableNames()).containsExactly("port.ships");
  }

  @Test
  void anArchivedFileIsNamed() {
    String manifest = lake.export("mon", "port.ships").files("a", "b").store();
    lake.s3.transition("s3://lake/mon/port/ships/b", "DEEP_ARCHIVE");

    assertRejected(() -> lake.publish(manifest), "AWS_REFUSED", "ships/b", "archived");
    assertThat(lake.calls.writes()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "AccessDeniedException,not authorized,ACCESS_DENIED,glue:CreateTable",
    "AccessDeniedException,Insufficient Lake Formation permission(s),ACCESS_DENIED,CREATE_TABLE",
    "ResourceNumberLimitExceededException,too many tables,LIMIT_EXCEEDED,too many tables",
    "InvalidInputException,odd input,AWS_REFUSED,odd input"
  })
  void permanentGlueErrorsAreExplained(String awsCode, String said, String code, String named) {
    failCreateTable(awsCode, said);

    assertRejected(
        () -> lake.publish(lake.export("mon", "port.ships").files("a")), code, "port.ships", named);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"ThrottlingException", "InternalServiceException", "OperationTimeoutException"})
  void transientGlueErrorsAreRetryable(String awsCode) {
    failCreateTable(awsCode, "not now");

    assertRetryLater(
        () -> lake.publish(lake.export("mon", "port.ships").files("a")),
        "AWS_UNAVAILABLE",
        "port.ships");
  }

  private void failCreateTable(String code, String message) {
    lake.calls.before(
        call -> {
          if (call.is("CreateTable")) {
            throw SdkExceptions.glue(code, message);
          }
        });
  }
}
