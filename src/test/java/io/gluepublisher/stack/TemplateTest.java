package io.gluepublisher.stack;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.config.Setting;
import io.gluepublisher.config.SettingValues;
import io.gluepublisher.config.Settings;
import io.gluepublisher.fixtures.LooseJson;
import io.gluepublisher.fixtures.PublisherFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The names in the template are names in the code. */
class TemplateTest {
  private final Template template = new Template(Map.of());
  private final PublisherFixture lake = new PublisherFixture();

  @Test
  void theHandlerExists() throws ReflectiveOperationException {
    String[] handler =
        template.properties("PublishFunction").get("Handler").asText().split("::", 2);
    Class<?> type = Class.forName(handler[0]);
    assertThat(type.getConstructor().newInstance()).isInstanceOf(RequestStreamHandler.class);
    assertThat(type).hasPublicMethods(handler[1]);
  }

  @Test
  void parametersAreResolvedBeforeSamDecidesOnANewVersion() {
    assertThat(Template.SOURCE.get("Transform").valueStream().map(JsonNode::asText))
        .containsExactly("AWS::LanguageExtensions", "AWS::Serverless-2016-10-31");
  }

  @Test
  void theVariablesAreTheSettingsThatADeploymentNeeds() {
    EnumSet<Setting> notForADeployment =
        EnumSet.of(
            Setting.DRY_RUN,
            Setting.FORCE,
            Setting.RESET,
            Setting.SHARD,
            Setting.AUTH_FILE,
            Setting.MAX_AGE,
            Setting.KEEP_EXPORTS,
            Setting.PRUNE_MISSING,
            Setting.SCAN,
            Setting.VERIFY_FILES,
            Setting.TAKE_OVER,
            Setting.PUBLISH_DATABASE_NAME,
            Setting.SOURCE_DB_NAME,
            Setting.RESTORE_COLUMNS,
            Setting.CATALOG_TABLES,
            Setting.PUBLISH_ON_FILES,
            Setting.LF_TAGS);
    assertThat(template.variables().keySet())
        .containsExactlyInAnyOrderElementsOf(
            EnumSet.complementOf(notForADeployment).stream().map(Setting::variable).toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"SchemaChanges", "TableFormat", "SkipExisting", "Strict"})
  void eachChoiceGivesItsOwnSettings(String parameter) {
    JsonNode choices = Template.SOURCE.get("Parameters").get(parameter).get("AllowedValues");
    assertThat(
            choices
                .valueStream()
                .map(choice -> new Template(Map.of(parameter, choice.asText())).variables())
                .map(variables -> Settings.of(SettingValues.fromEnvironment(variables)))
                .map(
                    it ->
                        List.of(
                            it.schemaChanges(),
                            String.valueOf(it.tableFormat()),
                            it.skipExisting(),
                            it.rules())))
        .hasSizeGreaterThan(1)
        .doesNotHaveDuplicates();
  }

  @Test
  void theDefaultsPublishAnExport() {
    lake.environment.putAll(template.variables());
    assertThat(outcomes(lake.publish(lake.export("mon", "port.ships").files("a"))))
        .containsExactly("port.ships created");
  }

  @Test
  void theFunctionKeepsToWhatItsRoleAllows() {
    lake.s3.addBucket("metadatabucket");
    lake.environment.putAll(
        new Template(
                Map.of("ExportPrefix", "in/", "DatabasePrefix", "lake_", "TableFormat", "symlink"))
            .variables());

    lake.publish(lake.export("in/mon", "port.ships").files("a"));

    assertThat(lake.table("lake_port.ships").storageDescriptor().location())
        .startsWith("s3://metadatabucket/");
    assertRejected(
        () -> lake.publish(lake.export("out/mon", "port.ships").files("a")),
        "LOCATION_NOT_ALLOWED");
  }

  @Test
  void aRejectionRaisesTheMetricThatItsAlarmWatches() {
    assertRejected(
        () -> lake.publish(lake.export("mon", "port.ships").files("a"), "n_jobs: 0"),
        "SETTING_INVALID");
    JsonNode line = lake.logged("metrics").get(0);
    JsonNode directive = line.requiredAt("/_aws/CloudWatchMetrics/0");

    assertThat(template.all("AWS::CloudWatch::Alarm"))
        .filteredOn(alarm -> alarm.get("MetricName").asText().equals("Rejections"))
        .singleElement()
        .satisfies(
            alarm -> {
              String metric = alarm.get("MetricName").asText();
              assertThat(alarm.get("Namespace")).isEqualTo(directive.get("Namespace"));
              assertThat(directive.findValuesAsText("Name")).contains(metric);
              assertThat(directive.requiredAt("/Dimensions/0"))
                  .containsExactlyElementsOf(alarm.get("Dimensions").findValues("Name"));
              assertThat(line.get(metric).asInt()).isGreaterThan(alarm.get("Threshold").asInt());
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void aScheduleKeepsTheSnapshotAndCallsNothing(String onEvents) {
    Template deployed = new Template(Map.of("PublishOnEvents", onEvents));
    JsonNode schedule =
        deployed.properties("PublishFunction").requiredAt("/Events/KeepSnapshot/Properties");
    lake.environment.putAll(deployed.variables());

    JsonNode result = lake.invoke(schedule.get("Input").asText(), Duration.ofMinutes(15));

    assertThat(result.get("tables")).isEmpty();
    assertThat(lake.calls.all()).isEmpty();
    assertThat(lake.logged("fault")).isEmpty();
    assertThat(schedule.path("State").asText("ENABLED")).isEqualTo("ENABLED");
    // Twice in the 14 days at least.
    assertThat(schedule.get("Schedule").asText()).matches("rate\\((1 day|[2-6] days)\\)");
  }

  @Test
  void everyAlarmNotifiesTheStacksTopicAndAnyOther() {
    String topic = "arn:aws:sns:us-east-1:123456789012:on-call";
    Template told = new Template(Map.of("AlarmTopicArn", topic, "AlarmEmail", "data@example.com"));
    assertThat(told.all("AWS::CloudWatch::Alarm"))
        .hasSize(8)
        .allSatisfy(
            alarm ->
                assertThat(IamRoleTest.texts(alarm.get("AlarmActions")))
                    .containsExactly("alarmtopic", topic));
    assertThat(told.all("AWS::SNS::Subscription"))
        .containsExactly(
            LooseJson.fields(
                "TopicArn: 'alarmtopic', Protocol: 'email', Endpoint: 'data@example.com'"));
    assertThat(template.all("AWS::CloudWatch::Alarm"))
        .allSatisfy(
            alarm ->
                assertThat(IamRoleTest.texts(alarm.get("AlarmActions")))
                    .containsExactly("alarmtopic"));
  }

  @Test
  void theAlarmsAndTheDashboardShowMetricsThatTheFunctionWrites() {
    lake.invoke(LooseJson.fields("command: 'maintain'"));
    List<String> written =
        Stream.of("metrics", "status", "maintain")
            .flatMap(event -> lake.logged(event).get(0).findValuesAsText("Name").stream())
            .toList();
    JsonNode dashboard =
        StateMachineInterpreter.parse(
            template.properties("Dashboard").get("DashboardBody").asText());
    assertThat(
            dashboard.findValues("metrics").stream()
                .flatMap(JsonNode::valueStream)
                .filter(metric -> metric.get(0).asText().equals("GluePublisher")))
        .isNotEmpty()
        .allMatch(metric -> written.contains(metric.get(1).asText()));
    assertThat(template.all("AWS::CloudWatch::Alarm"))
        .filteredOn(alarm -> alarm.get("Namespace").asText().equals("GluePublisher"))
        .hasSize(4)
        .allMatch(alarm -> written.contains(alarm.get("MetricName").asText()));
  }

  @Test
  void samBuildShipsTheJarThatIsTested() throws IOException {
    assertThat(template.resource("PublishFunction").at("/Metadata/BuildMethod").asText())
        .isEqualTo("makefile");
    assertThat(Files.readString(Path.of("Makefile")))
        .containsPattern(
            "build-PublishFunction: build\n.*\n\tcp target/glue-publisher.jar .*ARTIFACTS_DIR.*/lib/");
  }

  @Test
  void theDatabasePrefixStartsTheLatestNameToo() {
    lake.environment.putAll(
        new Template(
                Map.of(
                    "DatabasePrefix",
                    "lake_",
                    "SchemaPattern",
                    "{schema}_{date}",
                    "LatestSchemaPattern",
                    "{schema}"))
            .variables());

    assertThat(outcomes(lake.publish(lake.export("mon", "port.ships").files("a"))))
        .containsExactly("lake_port.ships created", "lake_port_20260304.ships created");
    assertThat(new Template(Map.of("DatabasePrefix", "lake_")).variables())
        .containsEntry("GLUE_PUBLISHER_LATEST_SCHEMA_PATTERN", "");
  }
}
