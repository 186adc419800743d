package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ExportWriter.ids;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.fixtures.SdkExceptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Allowed locations, reserved parameters and settings, and how a denial by AWS is reported. */
class AccessControlTest {
  private final PublisherFixture lake = new PublisherFixture();

  @Test
  void aManifestOutsideTheAllowedFoldersIsNotRead() {
    lake.environment.put("GLUE_PUBLISHER_ALLOWED_LOCATIONS", "s3://lake/team");
    String manifest = lake.export("team-b", "port.ships").files("a").store();

    assertRejected(
        () -> lake.publish(manifest), "LOCATION_NOT_ALLOWED", manifest, "s3://lake/team/");
    assertThat(lake.calls.all()).isEmpty();
  }

  @Test
  void anotherBucketIsReadOnlyOnceItIsAllowed() {
    lake.s3.addBucket("pond");
    lake.s3.put("s3://pond/ships/a", ids(1));
    String manifest = lake.export("mon", "port.ships").with("location: 's3://pond/ships/'").store();

    assertRejected(() -> lake.publish(manifest), "LOCATION_NOT_ALLOWED", "s3://pond/ships/");
    lake.environment.put("GLUE_PUBLISHER_ALLOWED_LOCATIONS", "s3://lake, s3://pond/ships");
    lake.publish(manifest);

    assertThat(lake.visibleFiles("port.ships")).containsExactly("s3://pond/ships/a");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "location: 's3://lake/team/../payroll/'",
        "location: 's3a://lake/payroll/'",
        "location: 's3://lake/'",
        "files: ['../../../payroll/a']"
      })
  void oneTableThatLeavesTheAllowedFolderStopsTheWholeExport(String field) {
    lake.environment.put("GLUE_PUBLISHER_ALLOWED_LOCATIONS", "s3://lake/team/");
    lake.s3.put("s3://lake/payroll/a", ids(1));
    String manifest =
        lake.export("team")
            .table("port", "ships")
            .files("a")
            .table("port", "pay")
            .with(field)
            .store();

    assertRejected(() -> lake.publish(manifest), "LOCATION_NOT_ALLOWED");
    assertThat(lake.calls.writes()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "glue_publisher.state",
        "table_type",
        " Table_Type ",
        "metadata_location",
        "projection.enabled",
        "storage.location.template",
        "spark.sql.sources.provider",
        "file.inputformat",
        "serialization.lib",
        "location",
        "columns.types",
        "external.table.purge"
      })
  void aManifestCannotSetAReservedParameter(String name) {
    String manifest =
        lake.export("mon", "port.ships")
            .with("parameters: {'" + name + "': 'x'}")
            .files("a")
            .store();

    assertRejected(() -> lake.publish(manifest), "MANIFEST_INVALID", name.strip());
    assertThat(lake.calls.writes()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "allowed_locations",
        "metadata_location",
        "auth_file",
        "auth_secret",
        "catalog_id",
        "event_bus"
      })
  void anInvocationCannotWidenWhatTheFunctionTouches(String setting) {
    String manifest = lake.export("mon", "port.ships").files("a").store();

    assertRejected(
        () -> lake.publish(manifest, setting + ": 's3://pond/'"), "SETTING_INVALID", setting);
    assertThat(lake.calls.all()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "GetObject,s3:GetObject on s3://lake/mon/_manifest.json",
    "ListObjectsV2,s3:ListBucket on s3://lake/mon/port/ships/",
    "PutObject,s3:PutObject on s3://lake/lists/"
  })
  void anS3DenialNamesTheActionAndTheResource(String operation, String named) {
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/lists/");
    lake.environment.put("GLUE_PUBLISHER_TABLE_FORMAT", "symlink");

    assertDenied(operation, SdkExceptions.s3(403, "AccessDenied", "Access Denied"), named);
  }

  @ParameterizedTest
  @CsvSource({
    "GetTable,port.ships,DESCRIBE",
    "CreateDatabase,port,CREATE_DATABASE",
    "CreateTable,port.ships,DATA_LOCATION_ACCESS",
    "BatchCreatePartition,port.ships,INSERT",
    "UpdateTable,port.ships,ALTER"
  })
  void aLakeFormationDenialNamesTheGrant(String operation, String resource, String grant) {
    assertDenied(
        operation,
        SdkExceptions.glue("AccessDeniedException", "Insufficient Lake Formation permission(s)"),
        "glue:" + operation + " on " + resource,
        grant);
  }

  @ParameterizedTest
  @ValueSource(strings = {"InvalidSignatureException", "ExpiredTokenException"})
  void aRefusedSignatureIsNotQuoted(String code) {
    assertDenied("GetTable", SdkExceptions.glue(code, "x-amz-security-token:hunter2"), code);

    assertThat(lake.logged("fault")).singleElement().asString().doesNotContain("hunter2");
  }

  @Test
  void aKmsDenialNamesTheKeyPermission() {
    String uri = lake.export("mon", "port.ships").files("a").store();
    lake.calls.before(
        call -> {
          throw SdkExceptions.s3(
              403, "AccessDenied", "User is not authorized to perform: kms:Decrypt");
        });
    assertRejected(() -> lake.publish(uri), "ACCESS_DENIED", "Allow kms:Decrypt on that key");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "location: 's3://other/x/'",
        "location: '../../team-b/x/'",
        "files: ['s3://lake/team-ab/a']"
      })
  void dataOutsideTheAllowedFoldersIsNotEvenRead(String field) {
    lake.environment.put("GLUE_PUBLISHER_ALLOWED_LOCATIONS", "s3://lake/team-a");
    String manifest = lake.export("team-a/mon", "port.ships").with(field).store();

    assertRejected(() -> lake.publish(manifest), "LOCATION_NOT_ALLOWED");
    assertThat(lake.calls.operations()).containsExactly("GetObject");
  }

  private void assertDenied(String operation, RuntimeException refusal, String... named) {
    String manifest = lake.export("mon", "port.ships").files("quay=n/a").store();
    lake.calls.before(
        call -> {
          if (call.is(operation)) {
            throw refusal;
          }
        });

    assertRejected(() -> lake.publish(manifest), "ACCESS_DENIED", named);
  }
}
