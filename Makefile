MVN ?= mvn -B --no-transfer-progress
PREFIX ?= $(HOME)/.local
RUNS ?= 3

# Some shells leave the tilde of PREFIX=~/x as it is.
PREFIX_PATH = $(if $(filter ~/%,$(firstword $(PREFIX))),$(HOME)$(patsubst ~/%,/%,$(PREFIX)),$(PREFIX))

# The demo and the integration tests start moto, unless AWS_ENDPOINT_URL names a server such as LocalStack.
WITH_ENDPOINT = $(if $(AWS_ENDPOINT_URL),,scripts/with-moto)

.PHONY: build build-PublishFunction install uninstall demo bench test format fuzz

# Makes target/glue-publisher.jar.
build:
	$(MVN) -q -Dmaven.test.skip package

# For `sam build`. Lambda puts each jar in lib/ on the class path.
build-PublishFunction: build
	mkdir -p "$(ARTIFACTS_DIR)/lib"
	cp target/glue-publisher.jar "$(ARTIFACTS_DIR)/lib/"

# Puts the command line in PREFIX/bin, its jar in PREFIX/lib/glue-publisher, and its completions in PREFIX/share.
install: build
	@scripts/install "$(PREFIX_PATH)" "$(DESTDIR)"

uninstall:
	rm -rf "$(DESTDIR)$(PREFIX_PATH)/bin/glue-publisher" "$(DESTDIR)$(PREFIX_PATH)/lib/glue-publisher"
	rm -f "$(DESTDIR)$(PREFIX_PATH)/share/bash-completion/completions/glue-publisher" \
		"$(DESTDIR)$(PREFIX_PATH)/share/zsh/site-functions/_glue-publisher"

# Publishes TPC-H exports to a local server, and rolls a bad one back.
demo:
	@echo "Building target/glue-publisher.jar" >&2
	@$(MVN) -q -Pdemo -DskipTests package
	@$(WITH_ENDPOINT) java -cp "target/glue-publisher.jar:target/test-classes:$$(cat target/demo.classpath)" \
		io.gluepublisher.demo.Demo

# Times the function beside its peer: RUNS times each usual workload, or those in WORKLOADS.
bench:
	@echo "Building target/glue-publisher.jar" >&2
	@$(MVN) -q -DskipTests package
	@scripts/python --peer -c ''
	@java -XX:TieredStopAtLevel=1 -cp target/glue-publisher.jar:target/test-classes io.gluepublisher.bench.Benchmark $(RUNS) $(WORKLOADS)

# Starts clean, because Error Prone only sees the classes that are compiled anew.
test:
	scripts/python -c 'from cfnlint.runner import main; main()' --regions us-east-1 --template template.yaml docs/start-workflow.yaml
	scripts/python -m ruff check --no-cache scripts
	for file in statemachine/*.asl.json; do scripts/asl-validator --json-path $$file || exit; done
	$(WITH_ENDPOINT) $(MVN) -Plint,integration clean spotless:check verify

format:
	$(MVN) -q spotless:apply

# Fuzzes each parser for ten minutes, or for SECONDS_EACH.
fuzz:
	$(MVN) -q -Pfuzz test-compile org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath -Dmdep.outputFile=target/fuzz.classpath
	for target in footer type manifest event pattern path routes history undo ledger index index_segment stored_footers; do scripts/fuzz $$target $(SECONDS_EACH) || exit; done
