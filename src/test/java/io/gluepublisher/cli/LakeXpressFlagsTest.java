package io.gluepublisher.cli;

import static io.gluepublisher.fixtures.ExportWriter.ids;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.aws.clients.ClientFactory;
import io.gluepublisher.aws.clients.SdkClientFactory;
import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.fixtures.PublisherFixture;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LakeXpressFlagsTest {
  private static final String CREDENTIALS =
      """
      {"source": {"ds_type": "postgres", "auth_mode": "classic", "info": {}},
       "datalake": {"ds_type": "s3", "auth_mode": "keys", "info": {"directory": "s3://lake/lx/",
          "aws_access_key_id": "reader", "aws_secret_access_key": "x", "region": "us-east-1"}},
       "catalog": {"ds_type": "aws_glue", "auth_mode": "keys", "info": {
          "aws_access_key_id": "writer", "aws_secret_access_key": "x", "region": "us-east-1"}}}
      """;

  private final PublisherFixture lake = new PublisherFixture();
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private Path credentials;

  @BeforeEach
  void save(@TempDir Path folder) throws IOException {
    credentials = Files.writeString(folder.resolve("credentials.json"), CREDENTIALS);
    for (String table :
        List.of("daily/s1/customer", "daily/s2/customer", "daily/s3/customer", "weekly/s1/part")) {
      lake.s3.put("s3://lake/lx/" + table + "/a.parquet", ids(1));
    }
  }

  @Test
  void thePublishingFlagsNeedNoUri() {
    int exit =
        run(
            "publish -a FILE --target_storage_id datalake --publish_target catalog --n_jobs 4"
                + " --sub_path daily --source_schema_name s1,s2 --publish_schema_pattern"
                + " lx_{subpath} --publish_table_pattern {schema}_{table}");

    assertThat(exit).as("%s", err).isZero();
    assertThat(lake.glue.tableNames())
        .containsExactlyInAnyOrder("lx_daily.s1_customer", "lx_daily.s2_customer");
  }

  @Test
  void existingTablesCanBeSkipped() {
    run("publish -a FILE --sub_path weekly");
    lake.s3.put("s3://lake/lx/weekly/s1/part/b.parquet", ids(1));
    lake.calls.clear();

    assertThat(run("publish -a FILE --sub_path weekly --glue_skip_existing")).isZero();
    assertThat(out.toString()).contains("1 skipped");
    assertThat(lake.calls.writes()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE"})
  void aByteOrderMarkAndCrlfChangeNothing(Charset charset) throws IOException {
    Files.writeString(credentials, "\ufeff" + CREDENTIALS.replace("\n", "\r\n"), charset);

    assertThat(run("publish -a FILE --sub_path /weekly/")).isZero();
    assertThat(lake.glue.tableNames()).containsExactly("s1.part");
  }

  @Test
  void theStorageDirectoryIsTheAllowedLocation() {
    assertThat(run("publish s3://lake/other/ -a FILE")).isEqualTo(1);
    assertThat(err.toString()).contains("LOCATION_NOT_ALLOWED", "s3://lake/lx/");
  }

  @Test
  void withNoUriAndNoFileTheCallIsWrong() {
    assertThat(run("publish")).isEqualTo(2);
    assertThat(err.toString()).contains("Give a URI");
  }

  private static final String AS_TYPED =
      "-a FILE --log_db_auth_id log --source_db_auth_id=source --target_storage_id datalake --fastbcp_dir_path /opt/fastbcp --publish_target catalog ";

  @ParameterizedTest
  @CsvSource({
    "--source_schema_name public, public.orders",
    "--source_schema_name tpch_1 --publish_schema_pattern lx_{schema} --publish_table_pattern {table} --n_jobs 4, lx_tpch_1.orders",
    "--source_schema_name sales --publish_schema_pattern sales_{date} --sub_path daily/20260304, sales_20260304.orders",
    "--source_schema_name tpch% --publish_database_name {Lake} --generate_metadata -p 2, _lake_.orders",
    "--source_schema_name s1 --sub_path weekly -i par% --source_db_name shop --publish_schema_pattern {database}, shop.part"
  })
  void theCommandLineOfAnExportWorksAsTyped(String flags, String table) {
    Stream.of("public", "tpch_1", "daily/20260304/sales")
        .forEach(schema -> lake.s3.put("s3://lake/lx/" + schema + "/orders/a.parquet", ids(1)));
    assertThat(run(AS_TYPED + flags)).as("%s", err).isZero();
    assertThat(lake.glue.tableNames()).containsExactly(table);
    assertThat(err.toString()).startsWith("Nothing is exported").contains("--fastbcp_dir_path");
    assertThat(run(AS_TYPED + flags + " --glue_skip_existing --force")).isZero();
    assertThat(out.toString()).contains("1 skipped");
  }

  /** The real credentials file gives the directory; every call goes to the fakes. */
  private ClientFactory clientFactory() {
    return (settings, deadline) -> {
      ClientFactory.Clients fakes = lake.open(settings, deadline);
      return new ClientFactory.Clients(
          fakes.storage(),
          fakes.glue(),
          null,
          new SdkClientFactory(Map.of()).open(settings, deadline).directory(),
          fakes.tags(),
          fakes.caller());
    };
  }

  private int run(String line) {
    return new CommandRunner(
            clientFactory(),
            new BoundedExecutor(4),
            lake.clock,
            Map.of(),
            new Terminal(new PrintWriter(out), false),
            new Terminal(new PrintWriter(err), false))
        .run(
            Stream.of(line.split(" "))
                .map(word -> word.equals("FILE") ? credentials.toString() : word)
                .toArray(String[]::new));
  }
}
