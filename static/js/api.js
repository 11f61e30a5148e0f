const root = document.getElementById("api");
// Left on, the validator would send the schema's address to an outside host.
SwaggerUIBundle({ domNode: root, url: root.dataset.schema, validatorUrl: null, deepLinking: true });
