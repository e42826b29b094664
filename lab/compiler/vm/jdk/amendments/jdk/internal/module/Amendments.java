package jdk.internal.module;

import java.util.ArrayList;
import java.util.List;
import jdk.internal.loader.BootLoader;
import jdk.internal.module.ServicesCatalog.ServiceProvider;
import jitlab.vm.Resources;

/** The boot loader has all the providers that the library's modules declare. */
class ServicesCatalogAmended {
    List<ServiceProvider> findServices(String service) {
        List<ServiceProvider> found = new ArrayList<>();
        if ((Object) this == BootLoader.getServicesCatalog()) {
            for (String name : Resources.providers(service)) found.add(new ServiceProvider(Object.class.getModule(), name));
        }
        return found;
    }
}
