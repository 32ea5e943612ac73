//! Which section of the guide explains each page.

use super::guide;

/// A route has the section of the longest path here that it is, or is under.
const SECTIONS: &[(&str, &str)] = &[
    ("/", "cada-dia.md#pendentes"),
    ("/account", "de-vez-em-quando.md#a-sua-conta"),
    ("/close", "cada-mes.md#fechar-o-mês"),
    ("/companies", "cada-dia.md#o-estado-de-cada-empresa"),
    ("/companies/new", "cliente-novo.md#dados-da-empresa"),
    ("/companies/{slug}/books", "cada-mes.md#levar-a-stripe-para-a-contabilidade"),
    ("/companies/{slug}/books/{month}/settings", "cada-mes.md#antes-da-primeira-importação"),
    ("/companies/{slug}/books/{month}/summary", "cada-mes.md#resumo-para-o-gerente"),
    ("/companies/{slug}/close", "cada-mes.md#fechar-o-mês"),
    ("/companies/{slug}/close/{month}/documents", "cada-mes.md#ler-os-valores"),
    ("/companies/{slug}/close/{month}/payments", "cada-mes.md#ler-os-valores"),
    ("/companies/{slug}/close/{month}/payouts", "cada-mes.md#ler-os-valores"),
    ("/companies/{slug}/close/{month}/reopen", "cada-mes.md#depois-de-fechar"),
    ("/companies/{slug}/close/{month}/saft", "cada-mes.md#conferir-com-o-saf-t"),
    ("/companies/{slug}/close/{month}/stripe", "cada-mes.md#ler-os-valores"),
    ("/companies/{slug}/close/{month}/summary", "cada-mes.md#ler-os-valores"),
    ("/companies/{slug}/close/{month}/vat", "cada-mes.md#ler-os-valores"),
    ("/companies/{slug}/drafts", "de-vez-em-quando.md#mudar-as-contas-de-uma-empresa"),
    ("/companies/{slug}/history", "cliente-novo.md#auditar-o-passado"),
    ("/companies/{slug}/queue", "cada-dia.md#resolver-uma-venda-parada"),
    ("/companies/{slug}/refunds", "cada-dia.md#reembolsos"),
    ("/companies/{slug}/rehearsal", "cliente-novo.md#ensaio"),
    ("/companies/{slug}/release", "cliente-novo.md#mapa-de-iva"),
    ("/companies/{slug}/return-fields", "cada-trimestre.md#declaração-periódica"),
    ("/companies/{slug}/returns", "cada-trimestre.md#preparar-as-declarações"),
    ("/companies/{slug}/sales", "cada-dia.md#encontrar-uma-venda"),
    ("/companies/{slug}/sales/{id}/lines", "cada-dia.md#resolver-uma-venda-parada"),
    ("/companies/{slug}/sales/{id}/link", "cada-dia.md#vendas-faturadas-à-mão"),
    ("/companies/{slug}/sales/{id}/replace", "de-vez-em-quando.md#corrigir-um-documento-emitido"),
    ("/companies/{slug}/series", "cliente-novo.md#série"),
    ("/companies/{slug}/setup", "cliente-novo.md"),
    ("/companies/{slug}/setup/activate", "cliente-novo.md#rever-e-ativar"),
    ("/companies/{slug}/setup/buyers", "cliente-novo.md#opções-dos-clientes-e-exclusões"),
    ("/companies/{slug}/setup/details", "cliente-novo.md#dados-da-empresa"),
    ("/companies/{slug}/setup/documents", "cliente-novo.md#documentos"),
    ("/companies/{slug}/setup/exclusions", "cliente-novo.md#opções-dos-clientes-e-exclusões"),
    ("/companies/{slug}/setup/provider", "cliente-novo.md#ligar-o-programa-de-faturação"),
    ("/companies/{slug}/setup/regime-rules", "de-vez-em-quando.md#mudar-de-regime-ou-de-taxa"),
    ("/companies/{slug}/setup/remove", "de-vez-em-quando.md#mudar-as-contas-de-uma-empresa"),
    ("/companies/{slug}/setup/selftest", "cliente-novo.md#autoteste"),
    ("/companies/{slug}/setup/stripe", "cliente-novo.md#ligar-a-stripe"),
    ("/companies/{slug}/setup/vat", "cliente-novo.md#enquadramento-em-iva"),
    ("/companies/{slug}/setup/webhook", "cliente-novo.md#ligar-a-stripe"),
    ("/companies/{slug}/taxes", "cliente-novo.md#mapa-de-iva"),
    ("/companies/{slug}/tokens", "de-vez-em-quando.md#subscrições"),
    ("/connect", "cliente-novo.md#ligar-a-stripe"),
    ("/events", "de-vez-em-quando.md#eventos"),
    ("/returns", "cada-trimestre.md#preparar-as-declarações"),
    ("/sales", "cada-dia.md#encontrar-uma-venda"),
    ("/search", "cada-dia.md#encontrar-uma-venda"),
    ("/server", "de-vez-em-quando.md#quando-a-emissão-para"),
    ("/settings", "de-vez-em-quando.md#utilizadores"),
    ("/settings/connect", "cliente-novo.md#ligar-a-stripe"),
    ("/settings/mail", "de-vez-em-quando.md#alertas-por-e-mail"),
    ("/subscriptions", "de-vez-em-quando.md#subscrições"),
];

/// Where the help link on a route's pages leads. Without a section, that is the guide's index.
pub fn help_address(route: &str) -> String {
    let covers = |path: &str| route.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    let nearest = SECTIONS.iter().filter(|(path, _)| covers(path)).max_by_key(|(path, _)| path.len());
    guide::address(nearest.map_or(guide::INDEX, |(_, section)| section))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::web::console::routes;

    #[test]
    fn every_path_leads_to_a_route() {
        let routes = routes();
        for (path, section) in SECTIONS {
            let is_used = |route: &str| route.starts_with(path) && help_address(route) == guide::address(section);
            assert!(routes.iter().any(|route| is_used(route.path)), "no route is under {path}");
        }
    }
}
