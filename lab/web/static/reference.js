// With no validator, since Swagger UI's own is on another site.
const domNode = document.getElementById("reference");
SwaggerUIBundle({ domNode, url: domNode.dataset.spec, validatorUrl: null, deepLinking: true });
